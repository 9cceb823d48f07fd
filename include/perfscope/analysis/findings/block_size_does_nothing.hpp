// Why a kernel that was tried with several block sizes took the same time with each.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_BLOCK_SIZE_DOES_NOTHING_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_BLOCK_SIZE_DOES_NOTHING_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline double occupancy_of(const Launch& launch) noexcept {
  return launch.occupancy ? launch.occupancy->fraction : 0;
}

inline double time_of_a_call(const Launch& launch) noexcept {
  return ratio(real(launch.time), real(launch.calls));
}

inline bool are_alike(double a, double b) noexcept { return lesser(a, b) > 0.9 * greater(a, b); }

inline void block_size_does_nothing(Inquiry& inquiry, Subject& kernel) {
  if (kernel.launch == nullptr) return;
  const Launch* smallest = kernel.launch;
  const Launch* largest = kernel.launch;
  bool same_occupancy = true;
  for (const Launch& launch : kernel.gpu->launches) {
    if (!are_alike(time_of_a_call(launch), time_of_a_call(*kernel.launch))) return;
    if (!are_alike(occupancy_of(launch), occupancy_of(*kernel.launch))) same_occupancy = false;
    if (launch.threads_per_block < smallest->threads_per_block) smallest = &launch;
    if (launch.threads_per_block > largest->threads_per_block) largest = &launch;
  }
  if (smallest == largest) return;
  inquiry.claim(
      kernel, kernel.time,
      {"A call takes {smallest_block_ns} with {smallest_block} threads in a block, and "
       "{largest_block_ns} with {largest_block}: {}.",
       "Leave the block size alone. Move fewer bytes, do less arithmetic, or give each launch "
       "more work.",
       {time_of_a_call(*smallest), real(smallest->threads_per_block), time_of_a_call(*largest),
        real(largest->threads_per_block)},
       is_short_kernel(kernel)                ? "the launch takes most of the time"
       : fills_memory_bus(inquiry, kernel)    ? "the memory's bandwidth is the limit"
       : kernel.waves > 0 && kernel.waves < 1 ? "all its threads already run at once"
       : same_occupancy                       ? "each size gives the same occupancy"
                                              : "it is not limited by occupancy"});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
