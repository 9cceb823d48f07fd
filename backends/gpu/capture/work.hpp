// Counts the work of devices, from any source that sees all of it. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_BACKENDS_GPU_CAPTURE_WORK_HPP
#define PERFSCOPE_BACKENDS_GPU_CAPTURE_WORK_HPP

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <perfscope/profile/topics/resources.hpp>
#include <string_view>
#include <vector>

#include "../activity/describe.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// A kernel, a fill or a copy.
struct Work {
  Span span;
  RegionType type;
  int device = 0;
  std::optional<std::uint64_t> bytes;
  std::optional<bool> is_pinned;  ///< Of the host's memory in a copy.
  Geometry geometry;              ///< It has no blocks if it is not known.
  KernelFacts kernel;
};

class TracedDevices {
 public:
  static constexpr std::size_t max_configurations = 256;

  /// It has room to count one piece of work.
  DeviceActivity& at(int index) {
    DeviceActivity& device = devices_.try_emplace(index, index).first->second;
    supply(device);
    return device;
  }

  /// An arena never frees the memory that it maps for itself.
  void supply(DeviceActivity& device) {
    constexpr std::size_t most_for_a_call = 1 << 15;
    constexpr std::size_t block = 1 << 18;
    if (device.arena.left < most_for_a_call)
      device.arena = {memory_.emplace_back(block).data(), block};
  }

  /// Adds to `stats` all but the work's time. Returns its configuration, if it has one.
  static Configuration* note(const Work& work, DeviceStats& stats) noexcept {
    if (work.is_pinned)
      (*work.is_pinned ? stats.counts.pinned_bytes : stats.counts.pageable_bytes) +=
          work.bytes.value_or(0);
    if (work.geometry.blocks == 0) return nullptr;
    Configuration* found = stats.find(work.geometry, &work.kernel);
    if (found == nullptr && stats.configuration_count < max_configurations)
      found = stats.add(work.geometry, work.kernel, stats.device->arena);
    if (found != nullptr) ++found->calls;
    return found;
  }

  static ActivityRecord record_of(Span span, std::uint64_t bytes, DeviceStats& stats,
                                  Configuration* configuration) noexcept {
    ActivityRecord record;
    record.stats = &stats;
    record.configuration = configuration;
    record.duration = span.length();
    record.span = span;
    record.submitted = static_cast<Tick>(span.begin);
    if (stats.type.kind == Kind::transfer) record.bytes = bytes;
    return record;
  }

  /// Those that have done any work.
  void describe_all(std::string_view runtime, Profile& profile) const {
    for (const auto& [index, activity] : devices_) {
      Device device;
      describe(activity, device);
      device.runtime = runtime;
      device.has_all_work = true;
      if (!device.activity.empty()) profile.devices.push_back(std::move(device));
    }
  }

  /// Null if there is none.
  [[nodiscard]] const DeviceActivity* busiest() const noexcept {
    const DeviceActivity* found = nullptr;
    for (const auto& [index, each] : devices_) {
      if (found == nullptr || each.usage.busy() > found->usage.busy()) found = &each;
    }
    return found;
  }

  void forget() noexcept {
    for (auto& [index, each] : devices_) each.usage.clear();
  }

 private:
  std::vector<std::vector<char>> memory_;
  std::map<int, DeviceActivity> devices_;
};

/// Adds each region's `self` to its `time` and to that of the regions above, and stores them.
inline void add_idle_metrics(std::vector<Region>& regions, std::vector<GpuIdle> idle) {
  for (std::size_t id = idle.size(); id-- > 0;) {
    GpuIdle& own = idle[id];
    own.time += own.self;
    if (regions[id].parent) idle[*regions[id].parent].time += own.time;
    if (own.time + own.queued > 0) add_metrics(regions[id], own);
  }
}

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
