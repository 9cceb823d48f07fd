#ifndef PERFSCOPE_RECORDER_RESET_HPP
#define PERFSCOPE_RECORDER_RESET_HPP

#include <perfscope/recorder/extras.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/recorder/series_writer.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/system.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// The part of a node that any thread may clear.
PERFSCOPE_COLD void clear_extras(const Node& node) noexcept {
  Extras* const extras = node.extras.get();
  if (extras == nullptr) return;
  extras->work.clear();
  if (SystemSums* const system = extras->system.get()) system->clear();
  for (Attachment* each = extras->attachments.get(); each != nullptr; each = each->next) {
    each->owner->forget_attachment(*each);
  }
}

/// Like a reset, of only what is under the measurement `top`. The caller is its thread.
PERFSCOPE_COLD void start_run(Thread& caller, Node& top) noexcept {
  Registry& registry = *caller.registry;
  const Lock lock(registry.mutex);
  registry.for_each_thread([&top](const Thread& thread) {
    for (const Node* node = thread.newest.get(); node != nullptr; node = node->older) {
      if (measurement_of(*node) == &top) clear_extras(*node);
    }
  });
  restart(top.calls, 0, *caller.kept_logs);
  top.extras.get()->run.add(1);
  registry.measurements.add(1);
  registry.alert_threads();
}

/// Starts a new epoch. Each thread clears its own nodes at its next scope; until then, snapshots
/// pass over its finished calls.
PERFSCOPE_COLD void start_epoch(Registry& registry) noexcept {
  const Lock lock(registry.mutex);
  registry.for_each_extension([](Extension& each) { each.forget(); });
  registry.for_each_thread([](const Thread& thread) {
    for (const Node* node = thread.newest.get(); node != nullptr; node = node->older)
      clear_extras(*node);
  });
  registry.notes.clear();
  registry.lost_calls.set(0);
  registry.kept_logs_left.set(KeptLog::most_in_process);
  registry.epoch_start.set(registry.timebase.now());
  registry.epoch.add(1);
  registry.alert_threads();
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
