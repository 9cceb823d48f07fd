// Figures of all the GPU work in a selection. None comes from only the part that is known.

#ifndef PERFSCOPE_DETAIL_TESTING_GPU_READINGS_HPP
#define PERFSCOPE_DETAIL_TESTING_GPU_READINGS_HPP

#include <algorithm>
#include <cstdint>
#include <optional>
#include <perfscope/detail/testing/reading.hpp>
#include <perfscope/detail/testing/selection.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/profile/profile.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline bool is_kernel_or_transfer(const Region& region) noexcept {
  return region.kind == Kind::kernel || region.kind == Kind::transfer;
}

inline bool has_gpu_work(const Profile& profile) {
  return std::any_of(profile.regions.begin(), profile.regions.end(), is_kernel_or_transfer);
}

inline std::optional<Unknown> failed_calls(const Region& region) {
  if (!region.gpu || region.gpu->failed == 0) return std::nullopt;
  return Unknown::about(region, "failed in ", region.gpu->failed, " calls, or there is no GPU");
}

/// Why the selection's calls may not be those that the GPU ran.
inline std::optional<Unknown> doubt_about_calls(const Selection& selection) {
  if (!has_gpu_work(selection.profile))
    return Unknown("the profile has no kernel or transfer at all");
  for (const Region* region : selection.regions) {
    if (auto failed = failed_calls(*region)) return failed;
    if (region->gpu && region->gpu->skipped > 0)
      return Unknown::about(*region, "was captured into a graph, whose launches are not seen");
  }
  return std::nullopt;
}

/// Without those of the transfers that it wraps.
inline std::optional<std::uint64_t> own_bytes(const Profile& profile,
                                              const Region& region) noexcept {
  if (!region.bytes || !region.gpu || region.gpu->wrappers == 0) return region.bytes;
  std::uint64_t left = *region.bytes;
  for (const Region& inner : profile.regions) {
    if (inner.kind != Kind::transfer) continue;
    std::optional<std::size_t> around = inner.parent;
    while (around && profile.regions[*around].kind != Kind::transfer)
      around = profile.regions[*around].parent;
    if (around == region.id) left -= std::min(left, inner.bytes.value_or(0));
  }
  return left;
}

/// Without those that only wrap other scopes.
inline std::uint64_t own_gpu_calls(const Region& region) noexcept {
  return region.calls - std::min(region.calls, region.gpu ? region.gpu->wrappers : 0);
}

/// Sums `amount(region)` over the regions of a kind, and of a direction if one is given.
template <class Amount>
Reading<std::uint64_t> sum_of_gpu_calls(const Selection& selection, Kind kind,
                                        std::optional<Direction> direction, Amount amount) {
  if (const auto doubt = doubt_about_calls(selection)) return *doubt;
  std::uint64_t sum = 0;
  for (const Region* region : selection.regions) {
    if (region->kind != kind) continue;
    const std::optional<std::uint64_t> own = amount(*region);
    if (own == 0U) continue;
    if (direction && !region->direction) return Unknown::about(*region, "has no known direction");
    if (direction && region->direction != direction) continue;
    if (!own) return Unknown::about(*region, "has no known size");
    sum += *own;
  }
  return sum;
}

inline Reading<Percent> least_occupancy(const Selection& selection) {
  if (const auto doubt = doubt_about_calls(selection)) return *doubt;
  std::optional<double> least;
  for (const Region* region : selection.regions) {
    if (region->kind != Kind::kernel) continue;
    std::uint64_t known_calls = 0;
    const auto take = [&](const std::optional<Occupancy>& occupancy, std::uint64_t calls) {
      if (!occupancy) return;
      least = std::min(least.value_or(occupancy->fraction), occupancy->fraction);
      known_calls += calls;
    };
    if (region->gpu && !region->gpu->launches.empty()) {
      for (const Launch& launch : region->gpu->launches) take(launch.occupancy, launch.calls);
    } else {
      take(region->occupancy, region->calls);
    }
    if (known_calls < own_gpu_calls(*region))
      return Unknown::about(*region, "has launches of unknown occupancy");
  }
  if (!least) return Unknown("it has no kernel");
  return Percent(100 * *least);
}

/// Null unless every call was timed on the device.
inline const Times* whole_device_times(const Region& region) noexcept {
  return region.device && region.device->calls >= region.calls ? &*region.device : nullptr;
}

inline Unknown untimed_calls(const Region& region) {
  return failed_calls(region).value_or(Unknown::about(region, "has calls with no device time"));
}

/// Of kernels and transfers, or of one `kind` of them.
inline Reading<Time> time_on_devices(const Selection& selection, std::optional<Kind> kind) {
  std::optional<Time> sum;
  for (const Region* region : selection.regions) {
    if (!is_kernel_or_transfer(*region) || kind.value_or(region->kind) != region->kind) continue;
    const Times* const times = whole_device_times(*region);
    if (times == nullptr) return untimed_calls(*region);
    sum = sum.value_or(Time{}) + times->self;
  }
  if (!sum) return Unknown("it has no such GPU work");
  return *sum;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
