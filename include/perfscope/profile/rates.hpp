#ifndef PERFSCOPE_PROFILE_RATES_HPP
#define PERFSCOPE_PROFILE_RATES_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline double seconds(Duration duration) noexcept {
  return static_cast<double>(duration.count()) / 1e9;
}

/// The tag lists each way in which a plugin timed the region's calls.
inline bool has_timing(const Region& region, std::string_view way) noexcept {
  return region.tag("timing").find(way) != std::string_view::npos;
}

/// A plugin saw some of its calls being launched, but not end.
inline bool is_only_launched(const Region& region) noexcept { return has_timing(region, "launch"); }

/// Its host time is that of a device's kernel, which a plugin waited for.
inline bool is_fenced(const Region& region) noexcept { return has_timing(region, "fenced"); }

/// Turns the device time of the calls that were timed into that of all: by bytes for a transfer,
/// and else by calls. 0 if none was timed.
inline double scale_for_untimed(const Region& region) noexcept {
  if (!region.device || region.device->calls == 0) return 0;
  const bool by_bytes = region.bytes && region.gpu && region.gpu->timed_bytes > 0;
  return static_cast<double>(by_bytes ? *region.bytes : region.calls) /
         static_cast<double>(by_bytes ? region.gpu->timed_bytes : region.device->calls);
}

/// The time in which a region did all its work. On the host that is wall time, so that threads side
/// by side add to a rate. On a device it is scaled up for the calls that were not timed.
inline std::optional<double> working_seconds(const Region& region) noexcept {
  if (!region.gpu) {
    if (!region.host.wall || is_only_launched(region)) return std::nullopt;
    return seconds(*region.host.wall);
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
