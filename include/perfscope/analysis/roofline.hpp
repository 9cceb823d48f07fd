// Places regions under the roofs of the CPU or GPU that they ran on.

#ifndef PERFSCOPE_ANALYSIS_ROOFLINE_HPP
#define PERFSCOPE_ANALYSIS_ROOFLINE_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/machine.hpp>
#include <perfscope/profile/topics/counters.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

/// What a region achieved: on the host for each rank, on a GPU for each device.
struct Rates {
  std::optional<double> flops, bytes;
  bool flops_are_counted = false;
  bool bytes_are_counted = false;  ///< From cache misses, so only the memory's roof applies.
};

struct Bound {
  std::optional<std::size_t> roof;  ///< Its index among the machine's.
  std::uint64_t threads = 1;
  double share = 0;  ///< Of that roof.
  /// A roof of the other sort, compute or bandwidth, that is so close that it may be the limit.
  std::optional<std::size_t> rival;

  /// Allows a tenth, since a measured roof is a little low and a clock can run above nominal.
  [[nodiscard]] bool is_exceeded() const { return share > 1.1; }
};

struct Placement {
  const Region* region;
  Rates rates;
  Bound bound;  ///< Exceeded only if the region is above all compute or all bandwidth roofs.
};

struct Roofline {
  Machine machine;
  bool is_nominal;
  std::vector<Placement> placements;
};

/// What a profile does not say about its regions.
struct Assumptions {
  Resource precision = Resource::double_flops;
  std::optional<std::uint64_t> threads;
};

inline double height(const Roof& roof, const Machine& machine, std::uint64_t threads) {
  if (threads >= machine.threads) return roof.all_threads;
  return std::min(roof.one_thread * static_cast<double>(threads),
                  std::max(roof.one_thread, roof.all_threads));
}

inline std::uint64_t ranks_of(const Region& region) {
  return region.per_rank ? std::max<std::uint64_t>(region.per_rank->ranks, 1) : 1;
}

inline Rates rates_of(const Region& region) {
  constexpr double line_bytes = 64;
  std::optional<double> flops = region.flops;
  std::optional<double> bytes = region.bytes;
  const bool counts_all = !region.gpu && !detail::counts_one_thread(region);
  if (!flops && counts_all) flops = detail::counted_flops(region);
  if (!bytes && counts_all) {
    if (const auto misses = detail::count_of(region, "PAPI_L3_TCM", "perf::CACHE-MISSES"))
      bytes = *misses * line_bytes;
  }
  const auto rate = [&](std::optional<double> amount) -> std::optional<double> {
    const double all = detail::per_second(amount, region).value_or(0);
    if (!std::isnormal(all) || all < 0) return std::nullopt;
    return region.gpu ? all : all / static_cast<double>(ranks_of(region));
  };
  return {rate(flops), rate(bytes), flops && !region.flops, bytes && !region.bytes};
}

/// The nearest roof above the region; but if all of one sort are below it, the highest of those.
inline Bound find_bound(const Rates& rates, const Machine& machine, std::uint64_t threads,
                        std::optional<Resource> precision) {
  Bound of_compute;
  Bound of_bandwidth;
  for (std::size_t i = 0; i < machine.roofs.size(); ++i) {
    const Roof& roof = machine.roofs[i];
    const bool moves = is_bandwidth(roof.resource);
    const std::optional<double> rate = moves ? rates.bytes : rates.flops;
    if (!rate || (!moves && precision && roof.resource != precision)) continue;
    if (roof.resource == Resource::cache_bytes && rates.bytes_are_counted) continue;
    const Bound bound{i, threads, *rate / height(roof, machine, threads), {}};
    Bound& best = moves ? of_bandwidth : of_compute;
    const bool is_better = best.is_exceeded() ? bound.share < best.share
                                              : !bound.is_exceeded() && bound.share > best.share;
    if (!best.roof || is_better) best = bound;
  }
  const bool is_compute = of_compute.share > of_bandwidth.share;
  Bound nearest = is_compute ? of_compute : of_bandwidth;
  const Bound& other = is_compute ? of_bandwidth : of_compute;
  if (other.share >= 0.8 * nearest.share) nearest.rival = other.roof;
  return nearest;
}

/// A region that is too fast for what was assumed had more threads, or single precision.
inline Bound bound_of(const Rates& rates, const Machine& machine, std::uint64_t threads,
                      Resource precision) {
  Bound bound = find_bound(rates, machine, std::min(threads, machine.threads), precision);
  if (bound.is_exceeded()) bound = find_bound(rates, machine, machine.threads, precision);
  return bound.is_exceeded() ? find_bound(rates, machine, machine.threads, std::nullopt) : bound;
}

/// For each region, the most threads that a rank was seen to have in it or beneath it.
inline std::vector<std::uint64_t> threads_at_work(const Profile& profile) {
  std::vector<std::uint64_t> threads(profile.regions.size(), 1);
  for (auto region = profile.regions.rbegin(); region != profile.regions.rend(); ++region) {
    std::uint64_t& most = threads[region->id];
    most = std::max(
        {most, region->threads / ranks_of(*region), region->team ? region->team->threads : 1});
    if (region->parent) threads[*region->parent] = std::max(threads[*region->parent], most);
  }
  return threads;
}

/// Null unless it is certain which model of device ran the region.
inline const Device* device_of(const Region& region, const std::vector<Device>& devices) {
  const std::vector<Launch>& launches = region.gpu->launches;
  const Device* found = nullptr;
  for (const Device& device : devices) {
    const auto ran_here = [&](const Launch& launch) { return launch.device == device.index; };
    if (!launches.empty() && std::none_of(launches.begin(), launches.end(), ran_here)) continue;
    if (found != nullptr && found->name != device.name) return nullptr;
    found = &device;
  }
  return found;
}

/// One for the CPU if `cpu` is known, and one for each model of GPU, if any region is on it.
inline std::vector<Roofline> place_regions(const Profile& profile,
                                           const std::optional<Machine>& cpu,
                                           const Assumptions& assumed) {
  std::vector<Roofline> rooflines;
  const auto place = [&](const Region& region, const Machine& machine, std::uint64_t threads) {
    const Rates rates = rates_of(region);
    const Bound bound = bound_of(rates, machine, threads, assumed.precision);
    if (!bound.roof) return;
    auto own = std::find_if(rooflines.begin(), rooflines.end(), [&](const Roofline& each) {
      return each.machine.name == machine.name && each.is_nominal == region.gpu.has_value();
    });
    if (own == rooflines.end()) own = rooflines.insert(own, {machine, region.gpu.has_value(), {}});
    own->placements.push_back({&region, rates, bound});
  };
  const std::vector<std::uint64_t> threads = threads_at_work(profile);
  for (const Region& region : profile.regions) {
    if (region.kind == Kind::transfer || region.kind == Kind::mpi) continue;
    if (!region.gpu) {
      // A fenced kernel has only a host time, and ran on a device that the profile does not list.
      if (cpu && region.tag("timing").empty())
        place(region, *cpu, assumed.threads.value_or(threads[region.id]));
    } else if (const Device* const device = device_of(region, profile.devices)) {
      place(region, nominal_machine(*device), 1);
    }
  }
  return rooflines;
}

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
