// What every scope runs: no lock, no read-modify-write atomic, and no arithmetic on the ticks.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_HOT_PATH_HPP
#define PERFSCOPE_DETAIL_ANNOTATE_HOT_PATH_HPP

#include <perfscope/detail/annotate/link.h>

#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/detail/annotate/name.hpp>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// What the runtime does for the hot path: first calls, full logs, teams and misuse.
struct SlowPath {
  Thread* (*attach)(ThreadCache&) noexcept;
  Node* (*add_child)(Thread&, const Name&) noexcept;
  Node* (*find_in_team)(Thread&, int level, const Name&, bool compare_text) noexcept;
  void (*begin)(Thread&, Node&) noexcept;
  void (*end)(Thread&, Node&) noexcept;
  void (*leave)(Thread&, Node&, const void* stack_pointer) noexcept;
  void (*mark_step)(Thread&, Node&) noexcept;
  Node* (*enter_under)(Thread&, Node* parent, const Name&) noexcept;
  Node* (*parent_of_next_scope)(Thread&) noexcept;
  void (*add_amount)(Thread&, Node&, Amount, double) noexcept;
};

/// Only for code that has a Thread, and so knows that there is a runtime.
PERFSCOPE_ALWAYS_INLINE const SlowPath& slow_path() noexcept {
  const perfscope_runtime* const runtime =
      __atomic_load_n(&PERFSCOPE_THIS_MODULE.runtime, __ATOMIC_RELAXED);
  return *static_cast<const SlowPath*>(runtime->slow_path);
}

/// The calling thread's state, whether or not recording is on. Null if there is no runtime.
inline Thread* this_thread() noexcept {
  const ThreadCache& cache = thread_cache;
  if (cache.thread != nullptr &&
      cache.thread->generation.load() == (cache.generation & ~ThreadCache::recording_off))
    return cache.thread;
  return perfscope_find_runtime() != nullptr ? slow_path().attach(thread_cache) : nullptr;
}

PERFSCOPE_OUT_OF_LINE inline Thread* attach_for_recording() noexcept {
  Thread* const thread = this_thread();
  return (thread_cache.generation & ThreadCache::recording_off) == 0 ? thread : nullptr;
}

/// The calling thread's state, or null while recording is off.
PERFSCOPE_ALWAYS_INLINE Thread* recording_thread() noexcept {
  // First, because in a shared library it takes a call to reach the cache.
  if (perfscope_is_alone()) return nullptr;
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
      return slow_path().find_in_team(thread, level, Name(name), AnyName::compare_text);
    }
  }
  Node* const node = thread.nodes.find(outer, name.key, name);
  if (PERFSCOPE_UNLIKELY(node == nullptr)) return slow_path().add_child(thread, Name(name));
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
  // This branch has no hint on purpose. A timed call can hide the cost of a jump behind its clock
  // read, and an untimed one cannot.
  if (node->mode.owner_read() != TimingMode::plain || node->calls.is_full()) {
    if (PERFSCOPE_LIKELY(node->will_skip())) return begin_untimed(thread, *node);
    slow_path().begin(thread, *node);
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
    slow_path().end(thread, node);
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

PERFSCOPE_OUT_OF_LINE inline void leave_slow(Node& node, const void* stack_pointer) noexcept {
  if (stack_pointer == nullptr) stack_pointer = __builtin_dwarf_cfa();
  if (Thread* const thread = this_thread()) slow_path().leave(*thread, node, stack_pointer);
}

PERFSCOPE_ENTRY void leave(Node& node) noexcept {
  Thread* const thread = cached_thread();
  if (PERFSCOPE_UNLIKELY(thread == nullptr || thread->current.owner_read() != &node)) {
    leave_slow(node, PERFSCOPE_STACK_AT_ENTRY);
  } else {
    end_call(*thread, node);
  }
}

/// The node that a scope opened here would land under.
inline Node* innermost_node() noexcept {
  Thread* const thread = this_thread();
  return thread != nullptr ? slow_path().parent_of_next_scope(*thread) : nullptr;
}

inline void add_amount(Node& node, Amount amount, double value) noexcept {
  if (Thread* const thread = this_thread()) slow_path().add_amount(*thread, node, amount, value);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
