// The occupancy calculator, which defines the functions of profile/occupancy.hpp.

#ifndef PERFSCOPE_ANALYSIS_GPU_OCCUPANCY_HPP
#define PERFSCOPE_ANALYSIS_GPU_OCCUPANCY_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/gpu/architectures.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

inline constexpr int unlimited = INT32_MAX;

/// When limits tie, the first of these is named. The unit's own caps come first, so that a full
/// unit is never said to be short of registers.
inline constexpr Limiter limiters[] = {Limiter::warps,
                                       Limiter::blocks,
                                       Limiter::registers,
                                       Limiter::accumulator_registers,
                                       Limiter::scalar_registers,
                                       Limiter::shared_memory,
                                       Limiter::barriers};

constexpr int round_up(int count, int granule) noexcept {
  return (count + granule - 1) / granule * granule;
}

inline int warps_per_block(const ComputeUnit& unit, const KernelResources& kernel) noexcept {
  return (kernel.threads_per_block - 1) / unit.warp_size + 1;
}

inline int largest_block(const ComputeUnit& unit, const KernelResources& kernel) noexcept {
  const int bound = kernel.max_threads_per_block;
  return std::min(unit.max_threads_per_block, bound > 0 ? bound : unlimited);
}

/// Static plus dynamic, without wrapping round.
inline std::size_t shared_bytes(const KernelResources& kernel) noexcept {
  const std::size_t fixed = kernel.static_shared_bytes;
  return fixed + std::min(kernel.dynamic_shared_bytes, SIZE_MAX - fixed);
}

/// The most that `shared_bytes` may be for the kernel to launch.
inline std::size_t max_shared_bytes(const ComputeUnit& unit, KernelResources kernel) noexcept {
  if (kernel.max_dynamic_shared_bytes == 0) return static_cast<std::size_t>(unit.shared_per_block);
  kernel.dynamic_shared_bytes = kernel.max_dynamic_shared_bytes;
  return std::min(shared_bytes(kernel), static_cast<std::size_t>(unit.shared_per_block_opted_in));
}

/// The smallest carve-out that holds both the preferred share and one block.
inline int shared_pool(const ComputeUnit& unit, int percent, int block_bytes) noexcept {
  if (percent < 0) return unit.shared;
  constexpr int steps_kib[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
  for (const int step : steps_kib) {
    const int pool = step * ComputeUnit::kib;
    if (pool >= unit.least_carve_out && pool >= block_bytes &&
        pool >= unit.shared * percent / 100) {
      return std::min(pool, unit.shared);
    }
  }
  return unit.shared;
}

inline int blocks_by_shared_memory(const ComputeUnit& unit,
                                   const KernelResources& kernel) noexcept {
  const std::size_t bytes = shared_bytes(kernel);
  if (bytes > max_shared_bytes(unit, kernel)) return 0;
  const int taken =
      round_up(static_cast<int>(bytes) + unit.shared_reserved_per_block, unit.shared_granule);
  return taken == 0 ? unlimited : shared_pool(unit, kernel.carve_out_percent, taken) / taken;
}

inline int blocks_by_register_file(const ComputeUnit& unit, int registers, int warps) noexcept {
  if (registers == 0) return unlimited;
  if (registers > unit.max_registers_per_thread) return 0;
  const int taken = round_up(registers, unit.register_granule);
  // A launch is checked against four partitions, even on the one unit that has two.
  if (round_up(warps, 4) > unit.max_registers_per_block / taken) return 0;
  return unit.register_file / taken * unit.partitions / warps;
}

/// What a thread takes from the main file, in which accumulators start at a multiple of four.
inline int vector_registers(const ComputeUnit& unit, const KernelResources& kernel) noexcept {
  if (unit.accumulators != Accumulators::shared_file || kernel.accumulator_registers == 0) {
    return kernel.registers_per_thread;
  }
  const int too_many = unit.max_registers_per_thread + 1;  // Keeps the sum from overflowing.
  return round_up(std::min(kernel.registers_per_thread, too_many), 4) +
         std::min(kernel.accumulator_registers, too_many);
}

inline int blocks_by_accumulators(const ComputeUnit& unit, const KernelResources& kernel,
                                  int warps) noexcept {
  if (unit.accumulators == Accumulators::none || kernel.accumulator_registers == 0)
    return unlimited;
  if (kernel.accumulator_registers > 256) return 0;
  const bool own_file = unit.accumulators == Accumulators::own_file;
  return blocks_by_register_file(
      unit, own_file ? kernel.accumulator_registers : vector_registers(unit, kernel), warps);
}

inline int blocks_by_scalar_registers(const ComputeUnit& unit, int registers, int warps) noexcept {
  if (!unit.limits_scalar_registers || registers <= 80) return unlimited;
  if (registers <= 88) return 9 * unit.partitions / warps;
  return (registers <= 100 ? 8 : 7) * unit.partitions / warps;
}

inline int blocks_by_barriers(const ComputeUnit& unit, int barriers, int warps) noexcept {
  if (unit.implicit_barrier) barriers = warps > 1 ? 1 : 0;
  return unit.barriers == 0 || barriers == 0 ? unlimited : unit.barriers / barriers;
}

inline int blocks_by(Limiter limiter, const ComputeUnit& unit,
                     const KernelResources& kernel) noexcept {
  const int warps = warps_per_block(unit, kernel);
  switch (limiter) {
    case Limiter::blocks: return unit.max_blocks;
    case Limiter::registers:
      return blocks_by_register_file(unit, vector_registers(unit, kernel), warps);
    case Limiter::accumulator_registers: return blocks_by_accumulators(unit, kernel, warps);
    case Limiter::scalar_registers:
      return blocks_by_scalar_registers(unit, kernel.scalar_registers, warps);
    case Limiter::shared_memory: return blocks_by_shared_memory(unit, kernel);
    case Limiter::barriers: return blocks_by_barriers(unit, kernel.barriers, warps);
    case Limiter::warps: break;
  }
  return kernel.threads_per_block > largest_block(unit, kernel) ? 0 : unit.max_warps / warps;
}

/// The occupancy without its remedies.
inline Occupancy fit(const ComputeUnit& unit, const KernelResources& kernel) noexcept {
  Occupancy result;
  result.blocks_per_unit = unlimited;
  for (const Limiter limiter : limiters) {
    const int blocks = blocks_by(limiter, unit, kernel);
    if (blocks >= result.blocks_per_unit) continue;
    result.blocks_per_unit = blocks;
    result.limiter = limiter;
  }
  result.warps_per_unit = result.blocks_per_unit * warps_per_block(unit, kernel);
  result.max_warps_per_unit = unit.max_warps;
  result.fraction = static_cast<double>(result.warps_per_unit) / unit.max_warps;
  return result;
}

/// A value for one resource, and the fraction that it gives. Remedies are found by trial, so that
/// they hold when several limits tie.
struct Remedy {
  int value = 0;
  double fraction = 0;
};

/// Of the block sizes with the highest fraction, the nearest to `wanted`.
inline Remedy best_block_near(int wanted, const ComputeUnit& unit,
                              KernelResources kernel) noexcept {
  const auto distance = [wanted](int size) {
    return size < wanted ? wanted - size : size - wanted;
  };
  const int largest = largest_block(unit, kernel);
  Remedy best;
  for (int size = round_up(largest, unit.warp_size); size > 0; size -= unit.warp_size) {
    kernel.threads_per_block = std::min(size, largest);
    const Remedy trial{kernel.threads_per_block, fit(unit, kernel).fraction};
    const bool nearer = best.value != 0 && distance(trial.value) < distance(best.value);
    if (trial.fraction > best.fraction || (trial.fraction >= best.fraction && nearer)) best = trial;
  }
  return best;
}

/// The highest value of `count` that gives more than `fraction`.
inline Remedy cut_count(int KernelResources::*count, double fraction, const ComputeUnit& unit,
                        KernelResources kernel) noexcept {
  // No kind of register, nor barriers, can usefully exceed this start.
  for (int value = std::min(kernel.*count, unit.max_registers_per_thread); value > 0; --value) {
    kernel.*count = value;
    const double raised = fit(unit, kernel).fraction;
    if (raised > fraction) return {value, raised};
  }
  return {};
}

/// The most shared memory that beats `fraction`, giving up dynamic memory first. No bisection:
/// asking for less can select a smaller carve-out, and so fit fewer blocks.
inline Remedy cut_shared_memory(double fraction, const ComputeUnit& unit,
                                KernelResources kernel) noexcept {
  const std::size_t start = std::min(shared_bytes(kernel), max_shared_bytes(unit, kernel));
  const int granule = unit.shared_granule;
  for (auto value = static_cast<int>(start); value >= 0;
       value = round_up(value, granule) - granule) {
    const auto bytes = static_cast<std::size_t>(value);
    kernel.static_shared_bytes = std::min(kernel.static_shared_bytes, bytes);
    kernel.dynamic_shared_bytes = bytes - kernel.static_shared_bytes;
    const double raised = fit(unit, kernel).fraction;
    if (raised > fraction) return {value, raised};
  }
  return {};
}

inline Remedy relieve(Limiter limiter, double fraction, const ComputeUnit& unit,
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

/// Of the limiters that tie, names the first that has a remedy.
inline void add_remedies(Occupancy& result, const ComputeUnit& unit,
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

inline std::string promise(Limiter limiter, std::size_t count, double from, double to) {
  const bool per_block =
      limiter == Limiter::warps || limiter == Limiter::blocks || limiter == Limiter::shared_memory;
  Text text;
  text << "at " << count << ' ' << counted_noun(limiter) << (count == 1 ? "" : "s")
       << (per_block ? " per block, " : ", ") << Fixed{from * 100, 0} << "% becomes "
       << Fixed{to * 100, 0} << '%';
  return text.take();
}

inline bool makes_sense(const KernelResources& kernel) noexcept {
  return kernel.threads_per_block > 0 && kernel.registers_per_thread >= 0 &&
         kernel.carve_out_percent >= -1 && kernel.carve_out_percent <= 100 &&
         kernel.barriers >= 0 && kernel.scalar_registers >= 0 &&
         kernel.accumulator_registers >= 0 && kernel.max_threads_per_block >= 0;
}

}  // namespace detail::occupancy

PERFSCOPE_DEFINE std::optional<Occupancy> estimate_occupancy(
    std::string_view architecture, const KernelResources& kernel) noexcept {
  const detail::Architecture* const known =
      detail::find_architecture(architecture, kernel.wave_size);
  if (known == nullptr || !detail::occupancy::makes_sense(kernel)) return std::nullopt;
  Occupancy result = detail::occupancy::fit(known->unit, kernel);
  detail::occupancy::add_remedies(result, known->unit, kernel);
  return result;
}

PERFSCOPE_DEFINE std::optional<Occupancy> estimate_occupancy(std::string_view architecture,
                                                             int threads_per_block,
                                                             int registers_per_thread,
                                                             std::size_t shared_bytes) noexcept {
  return estimate_occupancy(architecture,
                            KernelResources{threads_per_block, registers_per_thread, shared_bytes});
}

PERFSCOPE_DEFINE std::string advice(const Occupancy& occupancy) {
  using detail::occupancy::promise;
  const double now = occupancy.fraction;
  if (occupancy.raised_fraction > now) {
    return promise(occupancy.limiter, occupancy.raised_at, now, occupancy.raised_fraction);
  }
  if (occupancy.best_block_fraction > now) {
    const auto threads = static_cast<std::size_t>(occupancy.best_block_size);
    return promise(Limiter::warps, threads, now, occupancy.best_block_fraction);
  }
  return {};
}

PERFSCOPE_END_COLD

#endif
