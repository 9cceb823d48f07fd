#ifndef PERFSCOPE_PROFILE_RATES_HPP
#define PERFSCOPE_PROFILE_RATES_HPP

#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline double seconds(Duration duration) noexcept {
  return static_cast<double>(duration.count()) / 1e9;
}

/// Declared work over the region's wall time, so that threads side by side add to the rate.
template <class Number>
std::optional<double> per_second(const std::optional<Number>& amount,
                                 const Region& region) noexcept {
  const std::optional<Duration>& wall = region.host.wall;
  if (!amount || !wall || wall->count() <= 0) return std::nullopt;
  return static_cast<double>(*amount) / seconds(*wall);
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
