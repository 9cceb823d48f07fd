// AMD's compute units (gfx9) and workgroup processors (gfx10 and 11), as LLVM describes them.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_AMD_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_AMD_HPP

#include <perfscope/analysis/occupancy/unit.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

struct AmdRow {
  const char* target;
  int wave_size, waves_per_simd, register_file, register_granule, compute_units;
  Accumulators accumulators;
};

// A target's first row has its default wave size.
// clang-format off
inline constexpr AmdRow amd_rows[] = {
    {"gfx906",  64, 10,  256,  4, 1, Accumulators::none},
    {"gfx908",  64, 10,  256,  4, 1, Accumulators::own_file},
    {"gfx90a",  64,  8,  512,  8, 1, Accumulators::shared_file},
    {"gfx942",  64,  8,  512,  8, 1, Accumulators::shared_file},
    {"gfx1030", 32, 16, 1024, 16, 2, Accumulators::none},
    {"gfx1030", 64, 16,  512,  8, 2, Accumulators::none},
    {"gfx1100", 32, 16, 1536, 24, 2, Accumulators::none},
    {"gfx1100", 64, 16,  768, 12, 2, Accumulators::none},
};
// clang-format on

inline Unit describe(const AmdRow& row) noexcept {
  Unit unit;
  unit.warp_size = row.wave_size;
  unit.max_warps = row.waves_per_simd * unit.partitions;
  unit.max_blocks = unit.max_warps;
  unit.register_file = row.register_file;
  unit.register_granule = row.register_granule;
  // With one file, the runtime reports both kinds of register as one count.
  unit.max_registers_per_thread = row.accumulators == Accumulators::shared_file ? 512 : 256;
  unit.max_registers_per_block = row.register_file * unit.partitions;
  unit.accumulators = row.accumulators;
  unit.limits_scalar_registers = row.compute_units == 1;
  unit.shared = unit.least_carve_out = row.compute_units * 64 * kib;
  unit.shared_granule = 512;
  unit.shared_per_block = unit.shared_per_block_opted_in = 64 * kib;
  unit.barriers = row.compute_units * 16;
  unit.implicit_barrier = true;
  return unit;
}

/// Features such as ":sramecc+:xnack-" do not change the limits.
inline bool find_amd_unit(std::string_view name, int wave_size, Unit& unit) noexcept {
  name = trim(name);
  const std::string_view target = take_item(name, ':');
  for (const AmdRow& row : amd_rows) {
    if (!iequals(target, row.target) || (wave_size != 0 && wave_size != row.wave_size)) continue;
    unit = describe(row);
    return true;
  }
  return false;
}

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
