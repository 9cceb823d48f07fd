// How many blocks of a kernel each resource of a unit has room for.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_LIMITS_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_LIMITS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/analysis/occupancy/unit.hpp>
#include <perfscope/profile/occupancy.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

inline constexpr int unlimited = INT32_MAX;

/// In the order in which they are blamed. The unit's own caps lead, so that a full unit is never
/// said to be short of registers.
inline constexpr Limiter limiters[] = {Limiter::warps,
                                       Limiter::blocks,
                                       Limiter::registers,
                                       Limiter::accumulator_registers,
                                       Limiter::scalar_registers,
                                       Limiter::shared_memory,
                                       Limiter::barriers};

template <class Number>
constexpr Number least(Number a, Number b) noexcept {
  return b < a ? b : a;
}

constexpr int round_up(int count, int granule) noexcept {
  return (count + granule - 1) / granule * granule;
}

inline int warps_per_block(const Unit& unit, const KernelResources& kernel) noexcept {
  return (kernel.threads_per_block - 1) / unit.warp_size + 1;
}

inline int largest_block(const Unit& unit, const KernelResources& kernel) noexcept {
  const int bound = kernel.max_threads_per_block;
  return least(unit.max_threads_per_block, bound > 0 ? bound : unlimited);
}

/// Static plus dynamic, without wrapping round.
inline std::size_t shared_bytes(const KernelResources& kernel) noexcept {
  const std::size_t fixed = kernel.static_shared_bytes;
  return fixed + least(kernel.dynamic_shared_bytes, SIZE_MAX - fixed);
}

/// The most that `shared_bytes` may be for the kernel to launch.
inline std::size_t max_shared_bytes(const Unit& unit, KernelResources kernel) noexcept {
  if (kernel.max_dynamic_shared_bytes == 0) return static_cast<std::size_t>(unit.shared_per_block);
  kernel.dynamic_shared_bytes = kernel.max_dynamic_shared_bytes;
  return least(shared_bytes(kernel), static_cast<std::size_t>(unit.shared_per_block_opted_in));
}

/// The smallest carve-out that holds both the preferred share and one block.
inline int shared_pool(const Unit& unit, int percent, int block_bytes) noexcept {
  if (percent < 0) return unit.shared;
  constexpr int steps_kib[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
  for (const int step : steps_kib) {
    const int pool = step * kib;
    if (pool >= unit.least_carve_out && pool >= block_bytes &&
        pool >= unit.shared * percent / 100) {
      return least(pool, unit.shared);
    }
  }
  return unit.shared;
}

inline int blocks_by_shared_memory(const Unit& unit, const KernelResources& kernel) noexcept {
  const std::size_t bytes = shared_bytes(kernel);
  if (bytes > max_shared_bytes(unit, kernel)) return 0;
  const int taken =
      round_up(static_cast<int>(bytes) + unit.shared_reserved_per_block, unit.shared_granule);
  return taken == 0 ? unlimited : shared_pool(unit, kernel.carve_out_percent, taken) / taken;
}

inline int blocks_by_register_file(const Unit& unit, int registers, int warps) noexcept {
  if (registers == 0) return unlimited;
  if (registers > unit.max_registers_per_thread) return 0;
  const int taken = round_up(registers, unit.register_granule);
  // A launch is checked against four partitions, even on the one unit that has two.
  if (round_up(warps, 4) > unit.max_registers_per_block / taken) return 0;
  return unit.register_file / taken * unit.partitions / warps;
}

/// What a thread takes from the main file, in which accumulators start at a multiple of four.
inline int vector_registers(const Unit& unit, const KernelResources& kernel) noexcept {
  if (unit.accumulators != Accumulators::shared_file || kernel.accumulator_registers == 0) {
    return kernel.registers_per_thread;
  }
  const int too_many = unit.max_registers_per_thread + 1;  // Keeps the sum from overflowing.
  return round_up(least(kernel.registers_per_thread, too_many), 4) +
         least(kernel.accumulator_registers, too_many);
}

inline int blocks_by_accumulators(const Unit& unit, const KernelResources& kernel,
                                  int warps) noexcept {
  if (unit.accumulators == Accumulators::none || kernel.accumulator_registers == 0)
    return unlimited;
  if (kernel.accumulator_registers > 256) return 0;
  const bool own_file = unit.accumulators == Accumulators::own_file;
  return blocks_by_register_file(
      unit, own_file ? kernel.accumulator_registers : vector_registers(unit, kernel), warps);
}

inline int blocks_by_scalar_registers(const Unit& unit, int registers, int warps) noexcept {
  if (!unit.limits_scalar_registers || registers <= 80) return unlimited;
  if (registers <= 88) return 9 * unit.partitions / warps;
  return (registers <= 100 ? 8 : 7) * unit.partitions / warps;
}

inline int blocks_by_barriers(const Unit& unit, int barriers, int warps) noexcept {
  if (unit.implicit_barrier) barriers = warps > 1 ? 1 : 0;
  return unit.barriers == 0 || barriers == 0 ? unlimited : unit.barriers / barriers;
}

inline int blocks_by(Limiter limiter, const Unit& unit, const KernelResources& kernel) noexcept {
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

/// Everything but the remedies. Out of line, as each search for a remedy calls it.
inline Occupancy fit(const Unit& unit, const KernelResources& kernel) noexcept {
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

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
