// A Thread's life: taken by a thread, kept in step with the registry, and handed on.

#ifndef PERFSCOPE_DETAIL_RECORD_THREAD_LIFECYCLE_HPP
#define PERFSCOPE_DETAIL_RECORD_THREAD_LIFECYCLE_HPP

#include <pthread.h>

#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/os/signals.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/arena.hpp>
#include <perfscope/detail/record/begin_end.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <perfscope/detail/record/measurement.hpp>
#include <perfscope/detail/record/node_tree.hpp>
#include <perfscope/detail/record/overlap.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/record/reset.hpp>
#include <perfscope/detail/record/rusage.hpp>
#include <perfscope/detail/record/timing_mode.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline Thread::Probe choose_probe(const Registry& registry) noexcept {
  Thread::Probe probe = registry.timebase.clock() != nullptr ? registry.read_timebase : nullptr;
  for (Extension& each : registry.all_extensions()) {
    if (each.observes_calls.load()) probe = registry.read_and_tell_observers;
  }
  return probe;
}

/// Reuses the state of a thread that has ended, or makes a new one. Null when out of memory.
inline Thread* take_thread(Registry& registry) noexcept {
  const OpenMp openmp = registry.openmp();
  const bool is_worker = openmp.level != nullptr && openmp.position(openmp.level()).level > 0;
  SingleWriter<Thread*>& list = is_worker ? registry.openmp_workers : registry.program_threads;
  for (Thread* thread = list.load(); thread != nullptr; thread = thread->next) {
    if (!thread->in_use.load() && thread->in_use.compare_exchange(false, true)) return thread;
  }

  Arena arena;  // Its first block is page-aligned, which suits Thread's cache lines.
  auto* const thread = create<Thread>(arena);
  if (thread == nullptr) return nullptr;
  thread->arena = arena;
  thread->registry = &registry;
  thread->is_worker = is_worker;
  thread->in_use.store(true);
  thread->current.store(&thread->root);
  // The first block has room for these.
  grow_table(*thread);
  thread->rusage_probe = create<RusageProbe>(thread->arena);
  thread->kept_logs = create<KeptLogs>(thread->arena);
  thread->number = registry.thread_states.add(1);
  do {
    thread->next = list.load();
  } while (!list.compare_exchange(thread->next, thread));
  return thread;
}

inline void forget_calls(Thread& thread, Node& node) noexcept {
  restart(node.calls, thread.registry->epoch_start.load(), *thread.kept_logs);
  node.steps_to_mark = 1;
  NodeAnnex* const annex = node.annex.load();
  if (annex == nullptr) return;
  annex->past.clear();
  if (const Node* const top = measurement_of(node)) annex->run.store(top->annex.load()->run.load());
}

/// Carries out what changed since the thread last looked. Only the owner may touch its nodes.
inline void catch_up(Thread& thread) noexcept {
  Registry& registry = *thread.registry;
  thread.long_call = static_cast<Tick>(1e6 / registry.timebase.rate().nanoseconds_per_tick);
  thread.openmp_level = registry.openmp_level.load();

  if (thread.inherited_mark != 0) follow_measurement(thread);
  const Filter* const filter = &registry.settings.load()->filter;
  if (thread.filter != filter) {
    thread.filter = filter;
    if (filter->sampling) thread.clock_read = registry.timebase.cost_of_reading();
    for (Node* node = thread.newest.owner_read(); node != nullptr; node = node->older) {
      node->filtered_out =
          node->role != Role::relay && filter->excludes(shown_name(*node), node->depth);
    }
  }

  const std::uint64_t epoch = registry.epoch.load();
  const std::uint64_t measurements = registry.measurements.load();
  const bool was_reset = thread.epoch.owner_read() != epoch;
  if (was_reset || thread.measurements != measurements) {
    for (Node* node = thread.newest.owner_read(); node != nullptr; node = node->older) {
      if (was_reset || is_of_earlier_measurement(*node)) forget_calls(thread, *node);
    }
    thread.measurements = measurements;
  }
  end_what_ended_elsewhere(thread);
  if (was_reset) {
    thread.rusage_probe->start_afresh(registry.timebase.now());
    thread.epoch.store(epoch);
  }

  for (Extension& each : registry.all_extensions())
    each.thread_catches_up(thread, *registry.settings.load());
  thread.probe = choose_probe(registry);

  registry.act_on_settings();
}

/// Runs when a thread ends, after its thread_local destructors.
inline void release_thread(void* state) noexcept {
  Thread& thread = *static_cast<Thread*>(state);
  Registry& registry = *thread.registry;
  // The warnings allocate, and a scope in the allocator must still find this Thread.
  pthread_setspecific(registry.thread_key, &thread);
  catch_up(thread);
  if (!thread.current.owner_read()->is_root()) Restacking(thread, nullptr).park_all();
  while (!thread.current.owner_read()->is_root()) {
    const Node& node = *thread.current.owner_read();
    end_innermost(thread);
    registry.warn(node, "was still open when its thread ended, and ends there");
  }
  for (Node* node = thread.newest.owner_read(); node != nullptr; node = node->older) {
    const Moments calls = finished_calls(node->calls);
    NodeAnnex* const annex = calls.count > 0 ? annex_of(*node, thread) : nullptr;
    if (annex != nullptr && calls.count != annex->past.calls.owner_read())
      annex->past.add(calls.count, calls.total);
  }
  for (Extension& each : registry.all_extensions()) {
    if (each.observes_calls.load()) each.thread_ends(thread);
  }

  pthread_setspecific(registry.thread_key, nullptr);
  thread.root.unrecorded_begins[0] = thread.root.unrecorded_begins[1] = {};
  thread.team_parent.store(nullptr);
  thread.adoption = {};
  thread.inherited_mark = 0;
  thread.stack_top = thread.disorders = 0;
  leave_signal_stack(thread.signal_stack);
  thread.rusage_probe->start_afresh(0);
  thread.generation.add(2);  // Voids the caches, in case a later destructor opens a scope.
  thread.in_use.store(false);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
