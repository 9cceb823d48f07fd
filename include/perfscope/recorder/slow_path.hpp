// The out-of-line halves of the annotations: first calls, full logs, teams and misuse.
#ifndef PERFSCOPE_RECORDER_SLOW_PATH_HPP
#define PERFSCOPE_RECORDER_SLOW_PATH_HPP

#include <pthread.h>

#include <cstdint>
#include <perfscope/recorder/configuration.hpp>
#include <perfscope/recorder/extras.hpp>
#include <perfscope/recorder/hot_path.hpp>
#include <perfscope/recorder/process.hpp>
#include <perfscope/recorder/series_writer.hpp>
#include <perfscope/recorder/team.hpp>
#include <perfscope/recorder/threads.hpp>
#include <perfscope/recorder/tree.hpp>
#include <perfscope/support/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Fills this module's cache. Null when out of memory, or when called from inside itself by a scope
/// in the program's allocator.
PERFSCOPE_COLD Thread* attach() noexcept {
  ThreadCache& cache = thread_cache;
  Registry* const registry = process_registry();
  if (registry == nullptr || cache.attaching) return nullptr;

  Thread* thread = nullptr;
  cache.attaching = true;
  shielded([&] {
    current_settings(*registry);
    thread = static_cast<Thread*>(pthread_getspecific(registry->thread_key));
    if (thread != nullptr) return;
    thread = take_thread(*registry);
    pthread_setspecific(registry->thread_key, thread);
    registry->threads_seen.add(1);
  });
  cache.attaching = false;
  if (thread == nullptr) return nullptr;

  // Read before catching up, so that a change in between is not missed.
  const std::uint32_t ticket = thread->ticket.get();
  catch_up(*thread);
  cache.thread = thread;
  cache.ticket = ticket + (thread->filter->enable ? 0 : ThreadCache::recording_off);
  return thread;
}

/// The calling thread's state, whether or not recording is on.
PERFSCOPE_PER_MODULE inline Thread* this_thread() noexcept {
  const ThreadCache& cache = thread_cache;
  const bool fresh = cache.thread != nullptr &&
                     cache.thread->ticket.get() == (cache.ticket & ~ThreadCache::recording_off);
  return fresh ? cache.thread : attach();
}

PERFSCOPE_DEFINE Thread* attach_for_recording() noexcept {
  Thread* const thread = attach();
  return thread != nullptr && thread->filter->enable ? thread : nullptr;
}

PERFSCOPE_DEFINE Node* add_child(Thread& thread, const Name& name) noexcept {
  return add_node(thread, Place::inside(*thread.current.own()), name);
}

PERFSCOPE_DEFINE Node* find_in_team(Thread& thread, int level, const Name& name) noexcept {
  return find_or_add(thread, place_in_team(thread, level), name);
}

PERFSCOPE_DEFINE Node* find_in_team(Thread& thread, int level, const ConstantName& name) noexcept {
  return find_or_add(thread, place_in_team(thread, level), name);
}

PERFSCOPE_DEFINE void make_room(Thread& thread, Series& series) noexcept {
  drain(series, thread.arena);
}

/// Ends `node`, which is open on `thread`, and whatever is still open inside it.
PERFSCOPE_COLD void end_through(Thread& thread, Node& node) noexcept {
  while (thread.current.own() != &node) {
    const Node& inner = *thread.current.own();
    end_innermost(thread);
    thread.registry->warn(inner.name(), "was still open, and ends together with", &node);
  }
  end_innermost(thread);
}

PERFSCOPE_DEFINE void leave_slowly(Node& node) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  const Node* root = &node;
  while (!root->is_root()) root = root->outer;
  if (root != &thread->root) {
    thread->registry->warn(
        node.name(), "ended on another thread than it began on, so it stays open on that one");
  } else if (node.calls.is_open()) {  // If not, an outer region ended it and said so.
    end_through(*thread, node);
  }
}

PERFSCOPE_DEFINE Node* enter_under(Node* parent, std::string_view text) noexcept {
  Thread* const thread = recording_thread();
  if (thread == nullptr) return nullptr;
  Place place = place_of_next_scope(*thread);
  place.parent = parent != nullptr ? parent : &thread->root;
  return begin_call(*thread, find_or_add(*thread, place, make_name(text, Kind::host)));
}

PERFSCOPE_DEFINE Node* innermost_node() noexcept {
  Thread* const thread = this_thread();
  return thread != nullptr ? place_of_next_scope(*thread).parent : nullptr;
}

PERFSCOPE_DEFINE void begin_named(std::string_view text) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  Node* const node = thread->filter->enable ? enter_by_text(*thread, text, Kind::host) : nullptr;
  if (node != nullptr) {
    node->opener = Opener::begin_region;
  } else {
    ++thread->current.own()->unrecorded_begins;
  }
}

PERFSCOPE_DEFINE void end_named(std::string_view text) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  for (Node* node = thread->current.own(); node != nullptr; node = node->outer) {
    if (node->unrecorded_begins > 0) {
      --node->unrecorded_begins;
      return;
    }
    if (node->opener == Opener::begin_region && node->name() == text) {
      return node == thread->current.own() ? end_innermost(*thread) : end_through(*thread, *node);
    }
  }
  if (!thread->filter->enable) return;
  thread->registry->warn(text, "was ended with no begin_region on this thread; the end is ignored");
}

PERFSCOPE_DEFINE void add_amount(Node& node, Amount amount, double value) noexcept {
  Thread* const thread = this_thread();
  if (thread == nullptr) return;
  // The limit catches a negative number that went through an unsigned type.
  const double largest = amount == Amount::flops ? 1e30 : 9e18;
  if (!is_finite(value) || value < 0 || value > largest) {
    thread->registry->warn(node.name(),
                           "was given a negative or absurd amount of work; it is ignored");
    return;
  }
  if (Extras* const extras = extras_of(node, *thread)) extras->work.add(amount, value);
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
