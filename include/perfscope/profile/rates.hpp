#ifndef PERFSCOPE_PROFILE_RATES_HPP
#define PERFSCOPE_PROFILE_RATES_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline double seconds(Duration duration) noexcept {
  return static_cast<double>(duration.count()) / 1e9;
}

/// A plugin saw some of its calls being launched, but not end.
inline bool is_only_launched(const Region& region) noexcept {
  return region.tag("timing").find("launch") != std::string_view::npos;
}

/// The time in which a region did all its work. On the host that is wall time, so that threads side
/// by side add to a rate. On a device it is scaled up for the calls that were not timed.
PERFSCOPE_COLD std::optional<double> working_seconds(const Region& region) noexcept {
  if (!region.gpu) {
    if (!region.host.wall || is_only_launched(region)) return std::nullopt;
    return seconds(*region.host.wall);
  }
  if (!region.device || region.gpu->near_floor) return std::nullopt;
  const bool by_bytes = region.bytes && region.gpu->timed_bytes > 0;
  const std::uint64_t all = by_bytes ? *region.bytes : region.calls;
  const std::uint64_t timed = by_bytes ? region.gpu->timed_bytes : region.device->calls;
  if (timed == 0) return std::nullopt;
  return seconds(region.device->total) * (static_cast<double>(all) / static_cast<double>(timed));
}

template <class Number>
std::optional<double> per_second(const std::optional<Number>& amount,
                                 const Region& region) noexcept {
  const std::optional<double> time = amount ? working_seconds(region) : std::nullopt;
  if (!time || *time <= 0) return std::nullopt;
  return static_cast<double>(*amount) / *time;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
