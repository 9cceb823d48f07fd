// Registers, shared memory or the block's size keep most of each unit's warps unused.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_LOW_OCCUPANCY_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_LOW_OCCUPANCY_HPP

#include <cstdint>
#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/occupancy/advice.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void low_occupancy(Inquiry& inquiry, Subject& kernel) {
  if (!could_use_more_threads(inquiry, kernel) || !kernel.launch->occupancy) return;
  const Occupancy& now = *kernel.launch->occupancy;
  // A grid of less than a wave has no more blocks to fit.
  if (now.fraction >= 0.5 || kernel.waves <= 1 || now.raised_fraction <= now.fraction) return;
  const bool by_block = now.limiter == Limiter::warps || now.limiter == Limiter::blocks;
  const bool by_shared = now.limiter == Limiter::shared_memory;
  inquiry.claim(
      kernel, kernel.launch_time * (1 - ratio(now.fraction, now.raised_fraction)),
      {"Occupancy is {occupancy_share}, limited by its {}s: with {raised_at} it would be "
       "{raised_share}. No block size alone gives more than {best_block_share}.",
       by_block    ? "Change the number of threads in a block."
       : by_shared ? "Use less shared memory in a block: smaller tiles, or narrower types."
                   : "Ask for fewer with __launch_bounds__, or split the kernel; watch for spills.",
       {now.fraction, real(std::uint64_t{now.raised_at}), now.raised_fraction,
        now.best_block_fraction},
       occupancy::counted(now.limiter)});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
