// All of a process's devices from one vendor, as the recorder sees them.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_EXTENSION_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_EXTENSION_HPP

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <new>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/profile/labels.hpp>

#include "../activity/describe.hpp"
#include "../activity/timeline.hpp"
#include "device_state.hpp"
#include "guard.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

// Reads a device's event pairs from outside any scope: for a snapshot, `finish` or the exit.

namespace gpu {

struct Collection {
  enum class Goal : std::uint8_t { ready, all, all_and_release };

  /// On this thread if that leaves no trace, else on one of its own. There, the program's pending
  /// error is out of the way, and no context is created on a device that the program does not use.
  PERFSCOPE_OUT_OF_LINE void run() noexcept {
    if (!is_needed()) return;
    int current = DeviceState::unknown_index;
    RuntimeGuard(runtime, health).call(&Runtime::current_device, current);
    current == device.index ? poll_until_done() : run_aside();
  }

  PERFSCOPE_OUT_OF_LINE void run_aside() noexcept {
    if (!is_needed()) return;
    on_side_thread([this] {
      RuntimeGuard(runtime, health).call(&Runtime::select_device, device.index);
      poll_until_done();
    });
  }

  [[nodiscard]] PERFSCOPE_OUT_OF_LINE bool is_needed() const noexcept {
    const Lock lock(device.mutex);
    return !health.closed.load() &&
           (goal == Goal::all_and_release ? device.in_use() : device.has_pending_from(now));
  }

  /// Polls, since waiting on an event or a device can break another thread's capture.
  PERFSCOPE_OUT_OF_LINE void poll_until_done() noexcept {
    const KeepErrno keep_errno;
    const Tick start = monotonic_nanoseconds();
    while (!poll()) {
      // It oversleeps by at most a hundredth, and not at all while the system's timers are too
      // coarse.
      const Tick pause = (monotonic_nanoseconds() - start) / 100;
      const timespec time{0, static_cast<long>(pause < 1'000'000 ? pause : 1'000'000)};
      pause < 50'000 ? sched_yield() : nanosleep(&time, nullptr);
    }
  }

  /// True when there is nothing more to wait for.
  PERFSCOPE_OUT_OF_LINE bool poll() noexcept {
    RuntimeGuard guard(runtime, health);
    ResetDetector released;
    const bool done = poll_under_lock(guard, released);
    released.remove(guard);
    return done;
  }

  PERFSCOPE_OUT_OF_LINE bool poll_under_lock(RuntimeGuard& guard,
                                             ResetDetector& released) noexcept {
    const Lock lock(device.mutex);
    if (!device.check_for_reset(guard) && !device.check_for_reset(guard)) {
      // No error of this thread's is in the way, and this one lasts: the device has failed.
      if (!health.closed.load()) device.give_up(&GpuCalls::failed);
      return true;
    }
    device.harvest(guard);
    if (goal != Goal::ready && device.has_pending_from(now) && !health.closed.load()) return false;
    if (goal == Goal::all_and_release) released = device.release_events(guard);
    return true;
  }

  const Runtime& runtime;
  Health& health;
  DeviceState& device;
  Goal goal;
  Tick now;  // Later pairs are not waited for.
};

class GpuExtension final : public Extension {
 public:
  static constexpr int max_devices = 64;

  explicit GpuExtension(const Runtime& runtime) noexcept
      : Extension(runtime.name), runtime_(runtime) {}

  /// Holds the statistics of calls whose device is not known.
  DeviceState& no_device() noexcept { return no_device_; }

  DeviceState& device(int index) noexcept {
    if (PERFSCOPE_UNLIKELY(index < 0 || index >= max_devices)) return no_device_;
    DeviceState* const known = devices_[index].load();
    return known != nullptr ? *known : add_device(index);
  }

  PERFSCOPE_OUT_OF_LINE void collect(const Runtime& runtime, Collection::Goal goal) noexcept {
    const Tick now = timebase_.now();
    for_each_device([&](DeviceState& each) { Collection{runtime, health, each, goal, now}.run(); });
  }

  /// Reads what is ready while the runtime still works, and calls it no more.
  PERFSCOPE_OUT_OF_LINE void close() noexcept {
    // On another thread, because by now the runtime's thread-local state on this thread may be
    // destroyed.
    for_each_device([this](DeviceState& each) {
      Collection{runtime_, health, each, Collection::Goal::ready, timebase_.now()}.run_aside();
    });
    health.closed.store(true);
  }

  void wait() noexcept override { collect(runtime_, Collection::Goal::all); }

  void before_snapshot() override {
    // A signal may have stopped this thread inside the GPU runtime.
    if (process_registry()->ending_thread.load() == 0) collect(runtime_, Collection::Goal::ready);
    untimed_ = {};
    unlisted_launches_ = 0;
    trace_.clear();
    if (!health.closed.load()) return;
    for_each_device([](DeviceState& each) {
      const Lock lock(each.mutex);
      each.give_up(&GpuCalls::lost);
    });
  }

  PERFSCOPE_OUT_OF_LINE void add_to_region(Region& region,
                                           const Array<Attachment*>& attachments) override {
    DeviceTimesBuilder sums(region);
    for (const Attachment* each : attachments) {
      const DeviceStats& stats = *static_cast<const DeviceStats*>(each);
      const Lock lock(stats.device->mutex);
      sums.add(stats);
      trace_.add(stats, stats.device->index, region.id);
      untimed_.add_counts(stats.counts);
      unlisted_launches_ += stats.unlisted_launches;
    }
    sums.finish();
  }

  PERFSCOPE_OUT_OF_LINE void add_notes(Profile& profile) override {
    const char* const failure = health.last_failure_name.load();
    const auto note = [&](std::uint64_t calls, std::string_view cause) {
      if (calls == 0) return;
      profile.notes.push_back(concatenate(calls, ' ', name,
                                          calls == 1 ? " call has" : " calls have",
                                          " no device time: ", cause, '.'));
    };
    const std::string error = failure != nullptr ? concatenate(" (last seen: ", failure, ')') : "";
    note(untimed_.pending, "not finished yet; finish() waits");
    note(untimed_.skipped, "captured into a graph; time the graph's launch instead");
    note(untimed_.dropped, concatenate(DeviceState::max_pairs, " others were pending"));
    note(untimed_.failed,
         concatenate("there is no GPU, or an error was reported or left unread", error));
    note(untimed_.invalid, concatenate("it was negative or could not be read", error));
    note(untimed_.lost, "the device was reset or the program ended first; call finish() before");
    if (unlisted_launches_ == 0) return;
    profile.notes.push_back(concatenate(
        unlisted_launches_, " launches are timed but not listed: a region lists ",
        DeviceStats::max_configurations, " configurations for each thread and device."));
  }

  PERFSCOPE_OUT_OF_LINE void add_to_process(Profile& profile) override {
    if (profile.timeline)
      trace_.fill(*profile.timeline, name, process_registry()->epoch_start.load(),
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
    auto& stats = static_cast<DeviceStats&>(attachment);
    const Lock lock(stats.device->mutex);
    stats.clear();
    stats.device->traced.take_back(stats);
  }

  /// A child may not use its parent's runtime.
  void after_fork_in_child() noexcept override {
    health.closed.store(true);
    no_device_.mutex = unlocked_mutex;
    for_each_device([](DeviceState& each) { each.mutex = unlocked_mutex; });
    for (SingleWriter<DeviceState*>& each : devices_) each.store(nullptr);
  }

  Health health;
  SingleWriter<bool> closes_at_exit;

 private:
  template <class Visit>
  void for_each_device(Visit visit) {
    for (const SingleWriter<DeviceState*>& each : devices_) {
      if (DeviceState* const known = each.load()) visit(*known);
    }
  }

  PERFSCOPE_OUT_OF_LINE DeviceState& add_device(int index) noexcept {
    auto* const added = new (std::nothrow) DeviceState(index, timebase_);
    if (added == nullptr) return no_device_;
    if (!devices_[index].compare_exchange(nullptr, added)) delete added;
    return *devices_[index].load();
  }

  const Runtime& runtime_;  // Of the module that made this, for calls that come from the recorder.
  const Timebase& timebase_ = process_registry()->timebase;
  SingleWriter<DeviceState*> devices_[max_devices];
  DeviceState no_device_{DeviceState::unknown_index, timebase_};

  // Sums of the snapshot in progress.
  DeviceTrace trace_;
  GpuCalls untimed_;
  std::uint64_t unlisted_launches_ = 0;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
