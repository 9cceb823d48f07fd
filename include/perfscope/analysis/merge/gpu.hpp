// Merges GPU calls and devices.

#ifndef PERFSCOPE_ANALYSIS_MERGE_GPU_HPP
#define PERFSCOPE_ANALYSIS_MERGE_GPU_HPP

#include <algorithm>
#include <cstddef>
#include <optional>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/profile/gpu.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

/// Every rank may launch a grid of its own size, so a kernel keeps only this many, the largest.
inline constexpr std::size_t max_launches = 256;

inline constexpr auto geometry =
    by<&Launch::blocks, &Launch::threads_per_block, &Launch::device, &Launch::registers_per_thread,
       &Launch::static_shared_bytes, &Launch::dynamic_shared_bytes, &Launch::local_bytes>;

/// Not by UUID, or the list would grow with the job.
inline constexpr auto model =
    by<&Device::runtime, &Device::index, &Device::name, &Device::architecture, &Device::units>;

inline constexpr auto sort_of_activity = by<&Activity::is_transfer, &Activity::direction>;

inline void keep_if_same(std::optional<Occupancy>& into, const std::optional<Occupancy>& from) {
  constexpr auto figures =
      by<&Occupancy::blocks_per_unit, &Occupancy::warps_per_unit, &Occupancy::max_warps_per_unit,
         &Occupancy::fraction, &Occupancy::limiter, &Occupancy::raised_fraction,
         &Occupancy::raised_at, &Occupancy::best_block_size, &Occupancy::best_block_fraction>;
  if (!into || !from || figures(*into) != figures(*from)) into.reset();
}

inline void combine(GpuCalls& into, GpuCalls& from) {
  const Duration load = std::max(into.load, from.load);  // Ranks load side by side.
  into.add_counts(from);
  into.load = load;
  keep_greatest(into.near_floor, from.near_floor);
  unite(into.launches, from.launches, geometry, [](Launch& launch, const Launch& other) {
    launch.calls += other.calls;
    add(launch.time, other.time);
    keep_if_same(launch.occupancy, other.occupancy);
    keep_if_same(launch.waves, other.waves);
  });
  if (into.launches.size() > max_launches)
    into.launches.erase(into.launches.begin(), into.launches.end() - max_launches);
}

inline const Launch& longest(const std::vector<Launch>& launches) noexcept {
  constexpr auto weight = by<&Launch::time, &Launch::calls>;
  return *std::max_element(launches.begin(), launches.end(),
                           [&](const Launch& a, const Launch& b) { return weight(a) < weight(b); });
}

/// Spans add up as busy times do, so their ratio is the ranks' mean.
inline void combine(Device& into, Device& from) {
  keep_if_same(into.uuid, from.uuid);
  keep_if_same(into.clock_hertz, from.clock_hertz);
  keep_if_same(into.nominal_bytes_per_second, from.nominal_bytes_per_second);
  keep_greatest(into.floor, from.floor);
  for (const auto time :
       {&Device::span, &Device::busy, &Device::busy_with_kernels, &Device::busy_with_transfers}) {
    add(into.*time, from.*time);
  }
  keep_greatest(into.busy_is_estimate, from.busy_is_estimate);
  unite(into.activity, from.activity, sort_of_activity, [](Activity& sum, const Activity& more) {
    sum.calls += more.calls;
    sum.bytes += more.bytes;
    add(sum.time, more.time);
  });
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
