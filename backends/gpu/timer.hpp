// All of a process's devices from one vendor, as the recorder sees them.

#ifndef PERFSCOPE_BACKENDS_GPU_TIMER_HPP
#define PERFSCOPE_BACKENDS_GPU_TIMER_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <perfscope/profile/labels.hpp>
#include <perfscope/recorder/extension.hpp>
#include <perfscope/recorder/process.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>
#include <perfscope/support/system.hpp>

#include "collect.hpp"
#include "describe.hpp"
#include "device_state.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace gpu {

class Timer final : public Extension {
 public:
  static constexpr int most_devices = 64;

  explicit Timer(const Runtime& runtime) noexcept : Extension(runtime.name), runtime_(runtime) {}

  /// Holds the records of calls whose device is not known.
  DeviceState& no_device() noexcept { return no_device_; }

  DeviceState& device(int index) noexcept {
    if (PERFSCOPE_UNLIKELY(index < 0 || index >= most_devices)) return no_device_;
    DeviceState* const known = devices_[index].get();
    return known != nullptr ? *known : add_device(index);
  }

  PERFSCOPE_COLD void collect(const Runtime& runtime, Collection::Goal goal) noexcept {
    const Tick now = timebase_.now();
    for_each_device([&](DeviceState& each) { Collection{runtime, health, each, goal, now}.run(); });
  }

  /// Reads what is ready while the runtime still works, and calls it no more.
  PERFSCOPE_COLD void close() noexcept {
    // Aside, because by now the runtime's thread-local state on this thread may be destroyed.
    for_each_device([this](DeviceState& each) {
      Collection{runtime_, health, each, Collection::Goal::ready, timebase_.now()}.run_aside();
    });
    health.closed.set(true);
  }

  void wait() noexcept override { collect(runtime_, Collection::Goal::all); }

  void before_snapshot() override {
    collect(runtime_, Collection::Goal::ready);
    untimed_ = {};
    unlisted_launches_ = 0;
    trace_.clear();
    if (!health.closed.get()) return;
    for_each_device([](DeviceState& each) {
      const Lock lock(each.mutex);
      each.give_up(&GpuCalls::lost);
    });
  }

  PERFSCOPE_COLD void add_to_region(Region& region, const Array<Attachment*>& records) override {
    RecordSums sums(region);
    for (const Attachment* each : records) {
      const Record& record = *static_cast<const Record*>(each);
      const Lock lock(record.device->mutex);
      sums.add(record);
      trace_.add(record, record.device->index, region.id);
      untimed_.add_counts(record.counts);
      unlisted_launches_ += record.unlisted_launches;
    }
    sums.finish();
  }

  PERFSCOPE_COLD void add_notes(Profile& profile) override {
    const char* const failure = health.last_failure_name.get();
    const auto note = [&](std::uint64_t calls, std::string_view cause) {
      if (calls == 0) return;
      profile.notes.push_back(concatenate(calls, ' ', name,
                                          calls == 1 ? " call has" : " calls have",
                                          " no device time: ", cause, '.'));
    };
    const std::string error = failure != nullptr ? concatenate(" (last seen: ", failure, ')') : "";
    note(untimed_.pending, "not finished yet; finish() waits");
    note(untimed_.skipped, "captured into a graph; time the graph's launch instead");
    note(untimed_.dropped, concatenate(DeviceState::most_samples, " others were pending"));
    note(untimed_.failed,
         concatenate("there is no GPU, or an error was reported or left unread", error));
    note(untimed_.invalid, concatenate("it was negative or could not be read", error));
    note(untimed_.lost, "the device was reset or the program ended first; call finish() before");
    if (unlisted_launches_ == 0) return;
    profile.notes.push_back(
        concatenate(unlisted_launches_, " launches are timed but not listed: a region lists ",
                    Record::most_configurations, " configurations for each thread and device."));
  }

  PERFSCOPE_COLD void add_to_process(Profile& profile) override {
    if (profile.timeline)
      trace_.fill(*profile.timeline, name, process_registry()->epoch_start.get(),
                  process_registry()->snapshot_rate);
    Text names;
    Text uuids;
    for_each_device([&](DeviceState& each) {
      Device& added = profile.devices.emplace_back();
      added.runtime = name;
      const Lock lock(each.mutex);
      describe(each, added);
      names << (names.view().empty() ? "" : ", ") << added.name;
      uuids << (uuids.view().empty() ? "" : ", ") << added.uuid;
    });
    add_default(profile.metadata, "gpu", names.view());
    add_default(profile.metadata, "gpu_uuid", uuids.view());
  }

  void forget() noexcept override {
    for_each_device([](DeviceState& each) {
      const Lock lock(each.mutex);
      each.usage.clear();
    });
  }

  void forget_attachment(Attachment& attachment) noexcept override {
    auto& record = static_cast<Record&>(attachment);
    const Lock lock(record.device->mutex);
    record.clear();
    record.device->traced.take_back(record);
  }

  /// A child may not use its parent's runtime.
  void after_fork_in_child() noexcept override {
    health.closed.set(true);
    no_device_.mutex = PTHREAD_MUTEX_INITIALIZER;
    for_each_device([](DeviceState& each) { each.mutex = PTHREAD_MUTEX_INITIALIZER; });
    for (Shared<DeviceState*>& each : devices_) each.set(nullptr);
  }

  Health health;
  Shared<bool> closes_at_exit;

 private:
  template <class Visit>
  void for_each_device(Visit visit) {
    for (const Shared<DeviceState*>& each : devices_) {
      if (DeviceState* const known = each.get()) visit(*known);
    }
  }

  PERFSCOPE_COLD DeviceState& add_device(int index) noexcept {
    auto* const added = new (std::nothrow) DeviceState(index, timebase_);
    if (added == nullptr) return no_device_;
    if (!devices_[index].replace(nullptr, added)) delete added;
    return *devices_[index].get();
  }

  const Runtime& runtime_;  // Of the module that made this, for calls that come from the recorder.
  const Timebase& timebase_ = process_registry()->timebase;
  Shared<DeviceState*> devices_[most_devices];
  DeviceState no_device_{DeviceState::unknown_index, timebase_};

  // Sums of the snapshot in progress.
  DeviceTrace trace_;
  GpuCalls untimed_;
  std::uint64_t unlisted_launches_ = 0;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
