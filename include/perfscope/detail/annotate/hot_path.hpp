// What every scope runs: no lock, no read-modify-write atomic, and no arithmetic on the ticks.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_HOT_PATH_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_HOT_PATH_HPP

#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/detail/annotate/name.hpp>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

// Defined in slow_path.hpp.
PERFSCOPE_API Thread* attach_for_recording() noexcept;
PERFSCOPE_API Node* add_child(Thread& thread, const Name& name) noexcept;
PERFSCOPE_API Node* find_in_team(Thread& thread, int level, const Name& name) noexcept;
PERFSCOPE_API Node* find_in_team(Thread& thread, int level, const ConstantName& name) noexcept;
PERFSCOPE_API void begin_slow(Thread& thread, Node& node) noexcept;
PERFSCOPE_API void end_slow(Thread& thread, Node& node) noexcept;
PERFSCOPE_API void mark_step(Node& node) noexcept;
PERFSCOPE_API void leave_slow(Node& node) noexcept;
PERFSCOPE_API Node* enter_under(Node* parent, std::string_view text) noexcept;
PERFSCOPE_API Node* innermost_node() noexcept;
PERFSCOPE_API void begin_named(std::string_view text) noexcept;
PERFSCOPE_API void end_named(std::string_view text) noexcept;
PERFSCOPE_API void add_amount(Node& node, Amount amount, double value) noexcept;

/// The calling thread's state, or null while recording is off.
PERFSCOPE_ALWAYS_INLINE Thread* recording_thread() noexcept {
  const ThreadCache& cache = thread_cache;
  Thread* const thread = cache.thread;
  if (PERFSCOPE_UNLIKELY(thread == nullptr)) return attach_for_recording();
  const std::uint32_t difference = thread->generation.load() ^ cache.generation;
  if (difference == 0) return thread;
  if (PERFSCOPE_UNLIKELY(difference != ThreadCache::recording_off)) return attach_for_recording();
  return nullptr;
}

/// The calling thread's state, if the cache is good and recording is on.
PERFSCOPE_ALWAYS_INLINE Thread* cached_thread() noexcept {
  const ThreadCache& cache = thread_cache;
  Thread* const thread = cache.thread;
  if (PERFSCOPE_UNLIKELY(thread == nullptr || thread->generation.load() != cache.generation))
    return nullptr;
  return thread;
}

/// The slow paths get copies of the name, so that only they have to put it in memory.
template <class AnyName>
PERFSCOPE_ALWAYS_INLINE Node* find_child(Thread& thread, const AnyName& name) noexcept {
  const Node* const outer = thread.current.owner_read();
  if (PERFSCOPE_UNLIKELY(thread.openmp_level != nullptr)) {
    const int level = thread.openmp_level();
    if (PERFSCOPE_UNLIKELY(level != outer->team_level ||
                           outer == thread.team_parent.owner_read())) {
      return find_in_team(thread, level, AnyName(name));
    }
  }
  Node* const node = thread.nodes.find(outer, name.key, name);
  if (PERFSCOPE_UNLIKELY(node == nullptr)) return add_child(thread, Name(name));
  return node;
}

PERFSCOPE_ALWAYS_INLINE Tick stamp(Thread& thread) noexcept {
  return PERFSCOPE_UNLIKELY(thread.probe != nullptr) ? thread.probe(thread) : read_cycle_counter();
}

PERFSCOPE_ALWAYS_INLINE void begin_timed(Thread& thread, Node& node) noexcept {
  thread.current.store(&node);
  node.calls.append(stamp(thread));
}

PERFSCOPE_ALWAYS_INLINE Node* begin_untimed(Thread& thread, Node& node) noexcept {
  node.calls.skips_left.store(node.calls.skips_left.owner_read() - 1);
  node.mode.store(TimingMode::skipping);
  thread.current.store(&node);
  return &node;
}

PERFSCOPE_ALWAYS_INLINE Node* begin_call(Thread& thread, Node* node) noexcept {
  if (PERFSCOPE_UNLIKELY(node == nullptr || node->filtered_out)) return nullptr;
  // No hint: a timed call hides a jump behind its clock read, and an untimed one cannot.
  if (node->mode.owner_read() != TimingMode::plain || node->calls.is_full()) {
    if (PERFSCOPE_LIKELY(node->will_skip())) return begin_untimed(thread, *node);
    begin_slow(thread, *node);
  } else {
    begin_timed(thread, *node);
  }
  return node;
}

PERFSCOPE_ALWAYS_INLINE void end_call(Thread& thread, Node& node) noexcept {
  const TimingMode mode = node.mode.owner_read();
  if (mode == TimingMode::skipping) {
    node.mode.store(TimingMode::sampled);
  } else if (PERFSCOPE_LIKELY(mode == TimingMode::plain)) {
    node.calls.append(stamp(thread));
  } else {
    end_slow(thread, node);
  }
  thread.current.store(node.outer);
}

/// Begins a call. Null means that it is not recorded and needs no `leave`.
PERFSCOPE_ENTRY Node* enter(const ConstantName& name) noexcept {
  Thread* const thread = recording_thread();
  return thread != nullptr ? begin_call(*thread, find_child(*thread, name)) : nullptr;
}

inline Node* enter_by_text(Thread& thread, std::string_view text, Kind kind) noexcept {
  return begin_call(thread, find_child(thread, make_name(text, kind)));
}

PERFSCOPE_ENTRY Node* enter_by_text(std::string_view text, Kind kind) noexcept {
  Thread* const thread = recording_thread();
  return thread != nullptr ? enter_by_text(*thread, text, kind) : nullptr;
}

PERFSCOPE_ENTRY void leave(Node& node) noexcept {
  Thread* const thread = cached_thread();
  if (PERFSCOPE_UNLIKELY(thread == nullptr || thread->current.owner_read() != &node)) {
    leave_slow(node);
  } else {
    end_call(*thread, node);
  }
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
