// Figures of one region. The time of work that is sent to a GPU is its time there.

#ifndef PERFSCOPE_DETAIL_TESTING_REGION_READINGS_HPP
#define PERFSCOPE_DETAIL_TESTING_REGION_READINGS_HPP

#include <algorithm>
#include <cstdint>
#include <optional>
#include <perfscope/detail/testing/gpu_readings.hpp>
#include <perfscope/detail/testing/reading.hpp>
#include <perfscope/detail/testing/selection.hpp>
#include <perfscope/detail/testing/terms.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/rates.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline bool runs_on_device(const Region& region) noexcept { return region.gpu || region.device; }

inline Reading<const Times*> times_of(const Region& region) {
  if (region.calls == 0) return Unknown("it has no calls of its own");
  if (is_only_launched(region)) return Unknown("only its launch was timed");
  if (!runs_on_device(region)) return &region.host;
  if (const Times* const times = whole_device_times(region)) return times;
  return untimed_calls(region);
}

inline Reading<Time> time_of(const Region& region) {
  const auto times = times_of(region);
  if (!times.value) return times.unknown;
  if (runs_on_device(region)) return Time((*times.value)->total);
  if (!region.host.wall) return Unknown("its wall time cannot be known");
  return {*region.host.wall, region.host.wall_is_estimate};
}

template <class Member>
Reading<Time> time_of_a_call(const Region& region, Member statistic) {
  const auto times = times_of(region);
  if (!times.value) return times.unknown;
  const std::optional<Duration> time = (*times.value)->*statistic;
  if (!time) return Unknown("percentiles leave out the first call, and it finished no other");
  return Time(*time);
}

inline Selection parent_of(const Profile& profile, const Region& region) {
  if (!region.parent) return {profile, {}, std::nullopt};
  const Region& parent = profile.regions[*region.parent];
  return {profile, names_down_to(profile, parent), parent.kind};
}

inline Reading<Percent> share_of_parent(const Profile& profile, const Region& region) {
  const Reading<Time> part = time_of(region);
  if (!part.value) return part.unknown;
  Reading<Time> whole = Time(profile.elapsed);
  if (runs_on_device(region)) {
    whole = time_on_devices(parent_of(profile, region), std::nullopt);
  } else if (region.parent) {
    whole = time_of(profile.regions[*region.parent]);
  }
  if (!whole.value) return Unknown("in its parent, ", whole.unknown.reason);
  if (*whole.value <= Time{}) return Unknown("its parent took no time");
  return {Percent(100 * *part.value / *whole.value), part.is_estimate || whole.is_estimate};
}

inline bool is_estimated(const Profile& profile, std::string_view event) {
  const auto& events = profile.estimated_counters;
  return std::find(events.begin(), events.end(), event) != events.end();
}

inline Reading<std::int64_t> count_of(const Profile& profile, const Region& region,
                                      std::string_view event) {
  const std::optional<std::int64_t> count = region.counter(event);
  if (!count) return Unknown("that event was not counted (see PERFSCOPE_COUNTERS)");
  return {*count, is_estimated(profile, event)};
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
