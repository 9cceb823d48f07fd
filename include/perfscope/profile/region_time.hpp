// The one definition of a region's time, for reports, findings, comparisons and assertions.

#ifndef PERFSCOPE_PROFILE_REGION_TIME_HPP
#define PERFSCOPE_PROFILE_REGION_TIME_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline double nanoseconds(Duration duration) noexcept { return Quantity(duration).value; }
inline double seconds(Duration duration) noexcept { return nanoseconds(duration) / 1e9; }

// Analyses work in doubles, with times in nanoseconds and 0 for what was not measured.
inline double as_double(Quantity figure) noexcept { return figure.value; }
inline double ratio(double part, double whole) noexcept { return whole > 0 ? part / whole : 0; }

/// 0 if it is out of range, as a figure from a file can be.
inline Duration as_duration(double ns) noexcept {
  return Duration(ns > 0 && ns < 9e18 ? __builtin_llround(ns) : 0);
}

inline bool has_all_gpu_work(const Profile& profile) noexcept {
  return !profile.devices.empty() && profile.devices[0].has_all_work;
}

/// The "timing" tag lists each way in which a plugin timed the region's calls.
inline bool has_timing(const Region& region, std::string_view way) noexcept {
  return region.tag("timing").find(way) != std::string_view::npos;
}

/// A plugin saw some of its calls start on a device, but did not see them end.
inline bool is_only_launched(const Region& region) noexcept { return has_timing(region, "launch"); }

/// Its time is the launcher's and the network's. It is not traffic, and no change to the program
/// would shorten it.
inline bool starts_or_stops_mpi(const Region& region) noexcept {
  const std::string_view name = region.name;
  return region.kind == Kind::mpi &&
         (name == "MPI_Init" || name == "MPI_Init_thread" || name == "MPI_Finalize");
}

/// False for a region that only holds the place of its children.
inline bool was_run(const Region& region) noexcept {
  return region.calls > 0 || is_uncounted(region.host) ||
         (region.device && is_uncounted(*region.device));
}

/// Wall time where it is known, so that threads and ranks that run side by side count once.
inline Duration host_time(const Region& region) noexcept {
  return region.host.wall ? *region.host.wall : region.host.total;
}

inline double ranks_in(const Profile& profile) noexcept {
  return profile.merged_ranks > 1 ? static_cast<double>(profile.merged_ranks) : 1;
}

/// The mean of `host_time` over all ranks. Unlike the slowest ranks' times, these add up to the
/// run.
inline double mean_host_time(const Region& region, const Profile& profile) noexcept {
  const double slowest = nanoseconds(host_time(region));
  if (!region.per_rank || region.per_rank->max.count() <= 0) return slowest;
  return slowest / nanoseconds(region.per_rank->max) * nanoseconds(region.host.total) /
         ranks_in(profile);
}

/// The factor from the device time of the timed calls to that of all calls: by bytes for a
/// transfer, and else by calls. 0 if no call was timed.
inline double scale_for_untimed(const Region& region) noexcept {
  if (!region.device || region.device->calls == 0)
    return region.device && is_uncounted(*region.device) ? 1 : 0;
  const bool by_bytes = region.bytes && region.gpu && region.gpu->timed_bytes > 0;
  const std::uint64_t only_captured = region.gpu ? std::min(region.gpu->skipped, region.calls) : 0;
  return static_cast<double>(by_bytes ? *region.bytes : region.calls - only_captured) /
         static_cast<double>(by_bytes ? region.gpu->timed_bytes : region.device->calls);
}

/// Nanoseconds on the slowest rank's device, scaled up for untimed calls. 0 if no call was timed.
inline double device_time(const Region& region) noexcept {
  if (!region.device) return 0;
  const Duration timed =
      region.device_per_rank ? region.device_per_rank->max : region.device->total;
  return nanoseconds(timed) * scale_for_untimed(region);
}

/// The time by which rates are divided. On the host it is wall time, so that threads side by side
/// add to a rate. On devices it is their sum, scaled up for untimed calls.
inline std::optional<double> working_seconds(const Region& region) noexcept {
  if (!region.gpu) {
    if (!region.host.wall || is_only_launched(region)) return std::nullopt;
    return seconds(host_time(region));
  }
  const double scale = scale_for_untimed(region);
  if (scale <= 0 || region.gpu->near_floor) return std::nullopt;
  return seconds(region.device->total) * scale;
}

template <class Number>
std::optional<double> per_second(const std::optional<Number>& amount,
                                 const Region& region) noexcept {
  const std::optional<double> time = amount ? working_seconds(region) : std::nullopt;
  if (!time || *time <= 0) return std::nullopt;
  return static_cast<double>(*amount) / *time;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
