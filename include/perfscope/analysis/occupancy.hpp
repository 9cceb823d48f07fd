// Defines the functions of <perfscope/occupancy.hpp>.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_HPP

#include <cstddef>
#include <optional>
#include <perfscope/analysis/occupancy/advice.hpp>
#include <perfscope/analysis/occupancy/amd.hpp>
#include <perfscope/analysis/occupancy/limits.hpp>
#include <perfscope/analysis/occupancy/nvidia.hpp>
#include <perfscope/analysis/occupancy/remedies.hpp>
#include <perfscope/analysis/occupancy/unit.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

inline bool makes_sense(const KernelResources& kernel) noexcept {
  return kernel.threads_per_block > 0 && kernel.registers_per_thread >= 0 &&
         kernel.carve_out_percent >= -1 && kernel.carve_out_percent <= 100 &&
         kernel.barriers >= 0 && kernel.scalar_registers >= 0 &&
         kernel.accumulator_registers >= 0 && kernel.max_threads_per_block >= 0;
}

inline bool find_unit(std::string_view name, int wave_size, Unit& unit) noexcept {
  return find_nvidia_unit(name, wave_size, unit) || find_amd_unit(name, wave_size, unit);
}

}  // namespace detail::occupancy

PERFSCOPE_DEFINE std::optional<Occupancy> estimate_occupancy(
    std::string_view architecture, const KernelResources& kernel) noexcept {
  detail::occupancy::Unit unit;
  if (!detail::occupancy::makes_sense(kernel) || !find_unit(architecture, kernel.wave_size, unit)) {
    return std::nullopt;
  }
  Occupancy result = fit(unit, kernel);
  add_remedies(result, unit, kernel);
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
