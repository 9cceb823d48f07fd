// What the rules on transfers and kernels share.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_GPU_TIME_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_GPU_TIME_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Below this size, a copy's latency outweighs its bytes.
inline constexpr double small_copy_bytes = 64e3;

/// From this share of its bandwidth on, memory is the limit.
inline constexpr double saturated_share = 0.6;

/// A copy's part in the time of all copies, over the number of ranks. 0 if it is no copy.
inline double share_of_transfers(const Inquiry& inquiry, const Subject& copy) noexcept {
  if (copy.gpu == nullptr || copy.kind != Kind::transfer) return 0;
  double all = 0;
  for (const Device& device : inquiry.profile.devices) {
    for (const Activity& each : device.activity) all += each.is_transfer ? real(each.time) : 0;
  }
  return ratio(real(copy.times->total), all) / inquiry.ranks;
}

/// So short that launching it costs about as much as running it.
inline bool is_short_kernel(const Subject& kernel) noexcept {
  return kernel.gpu != nullptr && kernel.kind == Kind::kernel &&
         (kernel.gpu->near_floor || real(kernel.times->total) < 10e3 * real(kernel.times->calls));
}

/// Its declared bytes a second, over the memory's nominal bandwidth. 0 if either is unknown.
inline double bandwidth_share(const Inquiry& inquiry, const Subject& kernel) noexcept {
  if (inquiry.device == nullptr || !inquiry.device->nominal_bytes_per_second) return 0;
  return ratio(1e9 * kernel.bytes / inquiry.ranks,
               kernel.time * *inquiry.device->nominal_bytes_per_second);
}

inline bool fills_memory_bus(const Inquiry& inquiry, const Subject& kernel) noexcept {
  return bandwidth_share(inquiry, kernel) >= saturated_share;
}

/// Would more threads at once make it faster?
inline bool could_use_more_threads(const Inquiry& inquiry, const Subject& kernel) noexcept {
  return kernel.launch != nullptr && !is_short_kernel(kernel) && !fills_memory_bus(inquiry, kernel);
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
