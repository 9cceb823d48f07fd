// Rules on GPU kernels.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_GPU_KERNELS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_GPU_KERNELS_HPP

#include <perfscope/analysis/findings/engine.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Code that reaches this share of the memory's bandwidth is limited by it.
inline constexpr double saturated_share = 0.6;

/// So short that launching it costs about as much as running it.
inline bool is_short_kernel(const RegionFacts& kernel) noexcept {
  return kernel.gpu != nullptr && kernel.kind == Kind::kernel &&
         (kernel.gpu->near_floor ||
          as_double(kernel.times->total) < 10e3 * as_double(kernel.times->calls));
}

/// Its declared bytes a second, over the memory's nominal bandwidth. 0 if either is unknown.
inline double bandwidth_share(const RuleContext& context, const RegionFacts& kernel) noexcept {
  if (context.device == nullptr || !context.device->nominal_bytes_per_second) return 0;
  return ratio(1e9 * kernel.bytes / context.ranks,
               kernel.time * *context.device->nominal_bytes_per_second);
}

inline bool fills_memory_bus(const RuleContext& context, const RegionFacts& kernel) noexcept {
  return bandwidth_share(context, kernel) >= saturated_share;
}

/// Would more threads at once make it faster?
inline bool could_use_more_threads(const RuleContext& context, const RegionFacts& kernel) noexcept {
  return kernel.launch != nullptr && !is_short_kernel(kernel) && !fills_memory_bus(context, kernel);
}

/// Many kernels, each too short to repay its launch.
inline void launches_dominate(RuleContext& context, RegionFacts& kernel) {
  if (!is_short_kernel(kernel) || kernel.calls < 100) return;
  const double floor = context.device != nullptr ? as_double(context.device->floor) : 0;
  const double enqueueing = kernel.wall - as_double(kernel.region->host.first);
  context.report(
      kernel, std::max(enqueueing, std::min(kernel.time, floor * kernel.calls / context.ranks)),
      {"It is launched {launches} times. Each takes {enqueue_ns} to enqueue, and at most "
       "{device_ns} on the device.",
       "Give each launch more work: a larger problem, fused kernels, or a graph.",
       {kernel.calls, as_double(kernel.region->host.total) / kernel.calls,
        as_double(kernel.times->total) / as_double(kernel.times->calls)}});
}

/// Registers, shared memory or the block's size keep most of each unit's warps unused.
inline void low_occupancy(RuleContext& context, RegionFacts& kernel) {
  if (!could_use_more_threads(context, kernel) || !kernel.launch->occupancy) return;
  const Occupancy& now = *kernel.launch->occupancy;
  // If the whole grid already runs at once, room for more blocks gains nothing.
  if (now.fraction >= 0.5 || kernel.waves <= 1 || now.raised_fraction <= now.fraction) return;
  const bool by_block = now.limiter == Limiter::warps || now.limiter == Limiter::blocks;
  const bool by_shared = now.limiter == Limiter::shared_memory;
  context.report(
      kernel, kernel.launch_time * (1 - ratio(now.fraction, now.raised_fraction)),
      {"Occupancy is {occupancy_share}, limited by its {}s: with {raised_at} it would be "
       "{raised_share}. No block size alone gives more than {best_block_share}.",
       by_block    ? "Change the number of threads in a block."
       : by_shared ? "Use less shared memory in a block: smaller tiles, or narrower types."
                   : "Ask for fewer with __launch_bounds__, or split the kernel; watch for spills.",
       {now.fraction, as_double(now.raised_at), now.raised_fraction, now.best_block_fraction},
       counted_noun(now.limiter)});
}

/// A kernel keeps much of each thread's state in local memory.
inline void spills(RuleContext& context, RegionFacts& kernel) {
  // Less may be no spill: the math library's rarely taken paths use up to 40 bytes.
  if (kernel.launch == nullptr || kernel.launch->local_bytes < 64 || is_short_kernel(kernel))
    return;
  const double local = as_double(kernel.launch->local_bytes);
  const double registers = as_double(kernel.launch->registers_per_thread);
  context.report(kernel, kernel.launch_time * std::min(0.5, local / (local + 4 * registers)),
                 {"Each thread has {local_bytes} of local memory beside its {registers} registers: "
                  "spilled registers, or arrays indexed at run time.",
                  "Loosen __launch_bounds__ or -maxrregcount, unroll loops over local arrays, or "
                  "split the kernel.",
                  {local, registers}});
}

/// A grid with too few blocks to fill the device.
inline void small_grid(RuleContext& context, RegionFacts& kernel) {
  if (!could_use_more_threads(context, kernel) || kernel.waves <= 0 || kernel.waves >= 0.5) return;
  const double blocks = as_double(kernel.launch->blocks);
  context.report(kernel, kernel.launch_time * (1 - kernel.waves),
                 {"Its {blocks} blocks fill {filled_share} of the device, which holds {capacity}.",
                  "Launch more blocks with less work in each, or run several such kernels at once "
                  "on different streams.",
                  {blocks, kernel.waves, blocks / kernel.waves}});
}

/// A grid of a few waves, whose last leaves most of the device empty.
inline void empty_last_wave(RuleContext& context, RegionFacts& kernel) {
  if (!could_use_more_threads(context, kernel) || kernel.waves <= 1) return;
  const double whole_waves = __builtin_ceil(kernel.waves);
  const double last = kernel.waves - (whole_waves - 1);
  if (last > 0.3) return;
  const double blocks = as_double(kernel.launch->blocks);
  context.report(kernel, kernel.launch_time * (1 - kernel.waves / whole_waves),
                 {"Its {blocks} blocks run in {waves} waves of {capacity}, and the last is "
                  "{last_wave_share} full.",
                  "Make the grid a whole number of waves and loop over the rest, or use many more "
                  "and smaller blocks.",
                  {blocks, whole_waves, blocks / kernel.waves, last}});
}

inline double occupancy_of(const Launch& launch) noexcept {
  return launch.occupancy ? launch.occupancy->fraction : 0;
}

inline double time_of_a_call(const Launch& launch) noexcept {
  return ratio(as_double(launch.time), as_double(launch.calls));
}

inline bool are_alike(double a, double b) noexcept { return std::min(a, b) > 0.9 * std::max(a, b); }

/// A kernel was tried with several block sizes, and took the same time with each.
inline void block_size_does_nothing(RuleContext& context, RegionFacts& kernel) {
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
  context.report(
      kernel, kernel.time,
      {"A call takes {smallest_block_ns} with {smallest_block} threads in a block, and "
       "{largest_block_ns} with {largest_block}: {}.",
       "Leave the block size alone. Move fewer bytes, do less arithmetic, or give each launch "
       "more work.",
       {time_of_a_call(*smallest), as_double(smallest->threads_per_block), time_of_a_call(*largest),
        as_double(largest->threads_per_block)},
       is_short_kernel(kernel)                ? "the launch takes most of the time"
       : fills_memory_bus(context, kernel)    ? "the memory's bandwidth is the limit"
       : kernel.waves > 0 && kernel.waves < 1 ? "all its threads already run at once"
       : same_occupancy                       ? "each size gives the same occupancy"
                                              : "it is not limited by occupancy"});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
