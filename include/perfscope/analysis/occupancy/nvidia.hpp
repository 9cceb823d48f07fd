// NVIDIA's streaming multiprocessors, by compute capability.
#ifndef PERFSCOPE_ANALYSIS_OCCUPANCY_NVIDIA_HPP
#define PERFSCOPE_ANALYSIS_OCCUPANCY_NVIDIA_HPP

#include <cstdint>
#include <perfscope/analysis/occupancy/unit.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail::occupancy {

struct NvidiaRow {
  int capability, warps, blocks, shared_kib, least_carve_out_kib, opt_in_kib, barriers;
};

// clang-format off
inline constexpr NvidiaRow nvidia_rows[] = {
    { 50, 64, 32,  64, 64,  48,  0},
    { 52, 64, 32,  96, 96,  48,  0},
    { 53, 64, 32,  64, 64,  48,  0},
    { 60, 64, 32,  64, 64,  48,  0},
    { 61, 64, 32,  96, 96,  48,  0},
    { 62, 64, 32,  64, 64,  48,  0},
    { 70, 64, 32,  96,  0,  96,  0},
    { 72, 64, 32,  96,  0,  96,  0},
    { 75, 32, 16,  64, 32,  64,  0},
    { 80, 64, 32, 164,  0, 163,  0},
    { 86, 48, 16, 100,  0,  99,  0},
    { 87, 48, 16, 164,  0, 163,  0},
    { 88, 48, 16, 100,  0,  99,  0},
    { 89, 48, 24, 100,  0,  99,  0},
    { 90, 64, 32, 228,  0, 227, 64},
    {100, 64, 32, 228,  0, 227, 64},
    {101, 48, 24, 228,  0, 227, 24},
    {103, 64, 32, 228,  0, 227, 64},
    {110, 48, 24, 228,  0, 227, 24},
    {120, 48, 24, 100,  0,  99, 24},
    {121, 48, 24, 100,  0,  99, 24},
};
// clang-format on

inline Unit describe(const NvidiaRow& row) noexcept {
  constexpr int registers_per_lane = 65536 / 32;
  const bool small_blocks = row.capability == 53 || row.capability == 62;
  Unit unit;
  unit.warp_size = 32;
  unit.max_warps = row.warps;
  unit.max_blocks = row.blocks;
  unit.partitions = row.capability == 60 ? 2 : 4;
  unit.register_file = registers_per_lane / unit.partitions;
  unit.register_granule = 8;
  // Compilers stop at 255 everywhere, but NVIDIA's calculator admits 256 from Volta on.
  unit.max_registers_per_thread = row.capability >= 70 ? 256 : 255;
  unit.max_registers_per_block = small_blocks ? registers_per_lane / 2 : registers_per_lane;
  unit.shared = row.shared_kib * kib;
  unit.least_carve_out = row.least_carve_out_kib * kib;
  unit.shared_granule = row.capability >= 80 ? 128 : 256;
  unit.shared_reserved_per_block = row.capability >= 80 ? kib : 0;
  unit.shared_per_block = 48 * kib;
  unit.shared_per_block_opted_in = row.opt_in_kib * kib;
  unit.barriers = row.barriers;
  return unit;
}

/// 90 for "sm_90", "SM90", "sm_90a", "compute_90" or "9.0"; 0 for what is not such a name.
inline std::uint64_t parse_capability(std::string_view name) noexcept {
  name = trim(name);
  for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
    if (iequals(name.substr(0, prefix.size()), prefix)) {
      name.remove_prefix(prefix.size());
      break;
    }
  }
  if (iends_with(name, "a") || iends_with(name, "f")) name.remove_suffix(1);
  if (name.size() < 2 || name.size() > 4) return 0;

  const auto minor = parse_count({&name.back(), 1});
  name.remove_suffix(1);
  if (name.back() == '.') name.remove_suffix(1);
  const auto major = parse_count(name);
  return major && minor ? *major * 10 + *minor : 0;
}

inline bool find_nvidia_unit(std::string_view name, int wave_size, Unit& unit) noexcept {
  const auto capability = static_cast<int>(parse_capability(name));
  for (const NvidiaRow& row : nvidia_rows) {
    if (row.capability != capability) continue;
    unit = describe(row);
    return wave_size == 0 || wave_size == unit.warp_size;
  }
  return false;
}

}  // namespace detail::occupancy
PERFSCOPE_END_COLD

#endif
