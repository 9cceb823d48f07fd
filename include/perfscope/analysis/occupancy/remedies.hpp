// What would raise occupancy. Each remedy is found by trying it, so it holds when limits tie.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_REMEDIES_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_REMEDIES_HPP

#include <cstddef>
#include <perfscope/analysis/occupancy/limits.hpp>
#include <perfscope/analysis/occupancy/unit.hpp>
#include <perfscope/profile/occupancy.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

/// A value for one resource, and the fraction that it gives.
struct Remedy {
  int value = 0;
  double fraction = 0;
};

/// Of the block sizes with the highest fraction, the nearest to `wanted`.
inline Remedy best_block_near(int wanted, const Unit& unit, KernelResources kernel) noexcept {
  const auto distance = [wanted](int size) {
    return size < wanted ? wanted - size : size - wanted;
  };
  const int largest = largest_block(unit, kernel);
  Remedy best;
  for (int size = round_up(largest, unit.warp_size); size > 0; size -= unit.warp_size) {
    kernel.threads_per_block = least(size, largest);
    const Remedy trial{kernel.threads_per_block, fit(unit, kernel).fraction};
    const bool nearer = best.value != 0 && distance(trial.value) < distance(best.value);
    if (trial.fraction > best.fraction || (trial.fraction >= best.fraction && nearer)) best = trial;
  }
  return best;
}

/// The highest `count` that beats `fraction`.
inline Remedy cut_count(int KernelResources::*count, double fraction, const Unit& unit,
                        KernelResources kernel) noexcept {
  // No resource can be used more often than a thread has registers.
  for (int value = least(kernel.*count, unit.max_registers_per_thread); value > 0; --value) {
    kernel.*count = value;
    const double raised = fit(unit, kernel).fraction;
    if (raised > fraction) return {value, raised};
  }
  return {};
}

/// The most shared memory that beats `fraction`, giving up dynamic memory first. No bisection:
/// asking for less can select a smaller carve-out, and so fit fewer blocks.
inline Remedy cut_shared_memory(double fraction, const Unit& unit,
                                KernelResources kernel) noexcept {
  const std::size_t start = least(shared_bytes(kernel), max_shared_bytes(unit, kernel));
  const int granule = unit.shared_granule;
  for (auto value = static_cast<int>(start); value >= 0;
       value = round_up(value, granule) - granule) {
    const auto bytes = static_cast<std::size_t>(value);
    kernel.static_shared_bytes = least(kernel.static_shared_bytes, bytes);
    kernel.dynamic_shared_bytes = bytes - kernel.static_shared_bytes;
    const double raised = fit(unit, kernel).fraction;
    if (raised > fraction) return {value, raised};
  }
  return {};
}

inline Remedy relieve(Limiter limiter, double fraction, const Unit& unit,
                      const KernelResources& kernel) noexcept {
  const auto cut = [&](int KernelResources::*count) {
    return cut_count(count, fraction, unit, kernel);
  };
  switch (limiter) {
    case Limiter::registers: return cut(&KernelResources::registers_per_thread);
    case Limiter::accumulator_registers: return cut(&KernelResources::accumulator_registers);
    case Limiter::scalar_registers: return cut(&KernelResources::scalar_registers);
    case Limiter::barriers: return cut(&KernelResources::barriers);
    case Limiter::shared_memory: return cut_shared_memory(fraction, unit, kernel);
    case Limiter::warps:
    case Limiter::blocks: break;
  }
  return best_block_near(kernel.threads_per_block, unit, kernel);
}

/// Of the limiters that tie, blames the first that has a remedy.
inline void add_remedies(Occupancy& result, const Unit& unit,
                         const KernelResources& kernel) noexcept {
  const Remedy best = best_block_near(unit.max_threads_per_block, unit, kernel);
  result.best_block_size = best.value;
  result.best_block_fraction = best.fraction;

  for (const Limiter limiter : limiters) {
    if (blocks_by(limiter, unit, kernel) != result.blocks_per_unit) continue;
    const Remedy remedy = relieve(limiter, result.fraction, unit, kernel);
    if (remedy.fraction <= result.fraction) continue;
    result.limiter = limiter;
    result.raised_fraction = remedy.fraction;
    result.raised_at = static_cast<std::size_t>(remedy.value);
    return;
  }
}

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
