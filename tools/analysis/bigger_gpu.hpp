// Why a run gains little from a bigger GPU.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_BIGGER_GPU_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_BIGGER_GPU_HPP

#include <algorithm>
#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

namespace perfscope::tool {

/// A run's busiest device, and the nanoseconds of the run that more units would not shorten.
struct GpuUse {
  std::string name;
  double units = 0;  ///< 0 if the run timed nothing on a device.
  double bytes_per_second = 0;

  double unobserved = 0;
  double transfers_alone = 0;
  double short_kernels = 0;
  double small_grids = 0;
  double memory_bound = 0;
};

inline GpuUse gpu_use_of(const Profile& profile) {
  using namespace detail::finding;
  if (profile.devices.empty()) return {};
  const Inquiry inquiry(profile);
  const Device& device = *inquiry.device;
  if (inquiry.device_busy <= 0) return {};
  GpuUse use{device.name, real(device.units), device.nominal_bytes_per_second.value_or(0)};
  use.unobserved = inquiry.run - inquiry.device_busy;
  use.transfers_alone = inquiry.device_busy - real(device.busy_with_kernels) / inquiry.ranks;
  for (const Subject& kernel : inquiry.subjects) {
    if (kernel.gpu == nullptr || kernel.kind != Kind::kernel) continue;
    if (is_short_kernel(kernel)) {
      use.short_kernels += std::max(kernel.time, kernel.wall);
      use.unobserved -= std::max(0.0, kernel.wall - kernel.time);
    } else if (fills_memory_bus(inquiry, kernel)) {
      use.memory_bound += kernel.time;
    } else if (kernel.waves > 0 && kernel.waves < 1) {
      use.small_grids += kernel.launch_time;
    }
  }
  return use;
}

}  // namespace perfscope::tool

#endif
