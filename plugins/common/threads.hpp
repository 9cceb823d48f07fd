// What plugins keep for a thread, and the region that it is in.

#ifndef PERFSCOPE_PLUGINS_COMMON_THREADS_HPP
#define PERFSCOPE_PLUGINS_COMMON_THREADS_HPP

#include <perfscope/detail/record/arena.hpp>
#include <perfscope/detail/record/registry.hpp>

namespace perfscope::plugin {

using namespace detail;

/// The node that a scope would now land under, or null outside any. Any thread may ask.
PERFSCOPE_ALWAYS_INLINE Node* node_of(const Thread* thread) noexcept {
  if (thread == nullptr) return nullptr;
  Node* node = thread->current.load();
  if (thread->adoption.outer == node) node = thread->adoption.parent;
  return node != nullptr && !node->is_root() ? node : nullptr;
}

/// The base of a thread's `State`. None is freed: when its thread ends, a later one carries on in
/// it.
template <class State>
class Pooled {
 public:
  /// It calls no allocator. Null when out of memory.
  static State* take() noexcept {
    for (State& each : all()) {
      if (!each.in_use.load() && each.in_use.compare_exchange(false, true)) return &each;
    }
    Arena arena;
    auto* const added = create<State>(arena);
    if (added == nullptr) return nullptr;
    added->in_use.store(true);
    do {
      added->next = first.load();
    } while (!first.compare_exchange(added->next, added));
    return added;
  }

  static Chain<State> all() noexcept { return {first.load()}; }

  SingleWriter<bool> in_use;
  State* next = nullptr;

 private:
  static inline SingleWriter<State*> first;
};

}  // namespace perfscope::plugin

#endif
