#ifndef PERFSCOPE_RECORDER_RESET_HPP
#define PERFSCOPE_RECORDER_RESET_HPP

#include <perfscope/recorder/extras.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/system.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Starts a new epoch. Each thread clears its own nodes at its next scope; until then, snapshots
/// pass over its finished calls.
PERFSCOPE_COLD void start_epoch(Registry& registry) noexcept {
  const Lock lock(registry.mutex);
  registry.for_each_extension([](Extension& each) { each.forget(); });
  registry.for_each_thread([](const Thread& thread) {
    for (const Node* node = thread.newest.get(); node != nullptr; node = node->older) {
      Extras* const extras = node->extras.get();
      if (extras == nullptr) continue;
      extras->work.clear();
      if (SystemSums* const system = extras->system.get()) system->clear();
      for (Attachment* each = extras->attachments.get(); each != nullptr; each = each->next) {
        each->owner->forget_attachment(*each);
      }
    }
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
