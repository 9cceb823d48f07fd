// Sums over each region and its descendants.

#ifndef PERFSCOPE_PROFILE_SUBTREE_TOTALS_HPP
#define PERFSCOPE_PROFILE_SUBTREE_TOTALS_HPP

#include <cstddef>
#include <optional>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Each time is empty if the subtree has none of its kind.
struct SubtreeTotals {
  std::optional<Duration> kernels;    ///< On a device.
  std::optional<Duration> transfers;  ///< On a device.
  std::optional<Duration> waiting;
  std::optional<Duration> mpi;
  std::optional<Duration> host;  ///< Of any kind, on all threads.
  bool has_estimate = false;     ///< It or one of its children was sampled.
};

inline void add_time(std::optional<Duration>& sum, const std::optional<Duration>& time) noexcept {
  if (time) add_duration(sum ? *sum : sum.emplace(), *time);
}

/// One entry for each region.
inline Array<SubtreeTotals> subtree_totals(const Profile& profile) {
  Array<SubtreeTotals> sums(profile.regions.size());
  for (std::size_t id = sums.size(); id-- > 0;) {
    const Region& region = profile.regions[id];
    SubtreeTotals& own = sums[id];
    if (region.device) {
      add_time(region.kind == Kind::transfer ? own.transfers : own.kernels, region.device->self);
    }
    if (region.kind == Kind::wait) add_time(own.waiting, region.host.self);
    if (region.kind == Kind::mpi && !starts_or_stops_mpi(region))
      add_time(own.mpi, region.host.self);
    add_time(own.host, region.host.self);
    own.has_estimate = own.has_estimate || region.host.margin;
    if (!region.parent) continue;
    SubtreeTotals& above = sums[*region.parent];
    above.has_estimate = above.has_estimate || region.host.margin;
    add_time(above.kernels, own.kernels);
    add_time(above.transfers, own.transfers);
    add_time(above.waiting, own.waiting);
    add_time(above.mpi, own.mpi);
    add_time(above.host, own.host);
  }
  return sums;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
