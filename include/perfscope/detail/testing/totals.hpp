// A profile as a flat list of named numbers.

#ifndef PERFSCOPE_DETAIL_TESTING_TOTALS_HPP
#define PERFSCOPE_DETAIL_TESTING_TOTALS_HPP

#include <chrono>
#include <map>
#include <optional>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/testing/metrics.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <set>
#include <string>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline double in_seconds(Time time) noexcept { return std::chrono::duration<double>(time).count(); }

/// Times are in seconds. Regions that share a path add up, and a total that lacks a part is left
/// out.
inline std::map<std::string, double> named_totals(const Profile& profile) {
  std::map<std::string, double> totals;
  std::set<std::string> incomplete;
  const auto add = [&](const std::string& name, std::optional<double> part) {
    totals[name] += part.value_or(0);
    if (!part) incomplete.insert(name);
  };
  const auto add_time = [&](const std::string& name, std::optional<Time> time) {
    add(name, time ? std::optional(in_seconds(*time)) : std::nullopt);
  };

  for (const Region& region : profile.regions) {
    if (region.calls == 0) continue;
    const std::string path = printable(analysis::joined(analysis::names_down_to(profile, region)));
    add_time(path, region.host.wall);
    if (is_kernel_or_transfer(region)) {
      const Times* const times = whole_device_times(region);
      add_time(path + ":device", times != nullptr ? std::optional(times->total) : std::nullopt);
    }
    if (region.kind == Kind::transfer) add(path + ":bytes", region.bytes);
    for (const Counter& counter : region.counters) {
      const char* const mark = is_estimated(profile, counter.event) ? ":~" : ":";
      add(path + mark + printable(counter.event), counter.count);
    }
  }
  const Selection all(profile, {}, std::nullopt);
  add_time(":kernels", time_on_devices(all, Kind::kernel).value);
  add_time(":transfers", time_on_devices(all, Kind::transfer).value);
  for (const std::string& name : incomplete) totals.erase(name);
  return totals;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
