// A region's figures, under the attribute names of Caliper's own profiles.

#ifndef PERFSCOPE_EXPORTERS_CALIPER_METRICS_HPP
#define PERFSCOPE_EXPORTERS_CALIPER_METRICS_HPP

#include <cstddef>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string_view>
#include <type_traits>

#include "format.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace cali {

struct Metric {
  const char* name;
  const char* alias;  // Hatchet's column. "(inc)" tells it that children are included.
  const char* unit;   // Seconds are real numbers, as are flops.
  Id type;
  std::optional<double> (*of)(const Region&);
};

inline std::optional<double> in_seconds(const std::optional<Duration>& duration) noexcept {
  return duration ? std::optional(seconds(*duration)) : std::nullopt;
}

template <Duration Times::*Member>
std::optional<double> per_call(const Region& region) noexcept {
  return region.calls > 0 ? in_seconds(region.host.*Member) : std::nullopt;
}

template <auto Member>
std::optional<double> host_time(const Region& region) noexcept {
  return in_seconds(region.host.*Member);
}

template <auto Member>
std::optional<double> amount(const Region& region) noexcept {
  return std::optional<double>(region.*Member);
}

template <auto Member>
std::optional<double> device_time(const Region& region) noexcept {
  return region.device ? in_seconds(*region.device.*Member) : std::nullopt;
}

inline std::optional<double> occupancy_of(const Region& region) noexcept {
  return region.occupancy ? std::optional(region.occupancy->fraction) : std::nullopt;
}

template <auto Member>
std::optional<double> per_rank(const Region& region) noexcept {
  if (!region.per_rank || region.per_rank->ranks == 0) return std::nullopt;
  const auto& value = *region.per_rank.*Member;
  if constexpr (std::is_same_v<decltype(value), const Duration&>) {
    return seconds(value);
  } else {
    return std::optional<double>(value);
  }
}

template <auto Sum>
std::optional<double> rank_mean(const Region& region) noexcept {
  const std::optional<double> ranks = per_rank<&RankSpread::ranks>(region);
  return ranks ? std::optional(Sum(region).value_or(0) / *ranks) : std::nullopt;
}

inline std::optional<double> wasted_bytes(const Region& region) noexcept {
  if (!region.waste) return std::nullopt;
  return static_cast<double>(region.waste->bytes());
}

inline std::optional<double> wasted_time(const Region& region) noexcept {
  return region.waste ? in_seconds(region.waste->time) : std::nullopt;
}

inline constexpr Metric metrics[] = {
    {"sum#sum#time.duration", "time", "sec", double_type, &host_time<&Times::self>},
    {"iscale#sum#time.duration.ns", "time (inc)", "sec", double_type, &host_time<&Times::total>},
    {"sum#rc.count", "Calls", "count", uint_type, &amount<&Region::calls>},
    {"min#min#aggregate.slot", "Node order", "count", uint_type, &amount<&Region::id>},
    {"perfscope.threads", "Threads", "count", uint_type, &amount<&Region::threads>},
    {"perfscope.wall", "wall (inc)", "sec", double_type, &host_time<&Times::wall>},
    {"perfscope.first", "first (inc)", "sec", double_type, &per_call<&Times::first>},
    {"perfscope.min", "min (inc)", "sec", double_type, &per_call<&Times::min>},
    {"perfscope.max", "max (inc)", "sec", double_type, &per_call<&Times::max>},
    {"perfscope.stddev", "stddev (inc)", "sec", double_type, &per_call<&Times::stddev>},
    {"perfscope.p50", "p50 (inc)", "sec", double_type, &host_time<&Times::p50>},
    {"perfscope.p90", "p90 (inc)", "sec", double_type, &host_time<&Times::p90>},
    {"perfscope.p99", "p99 (inc)", "sec", double_type, &host_time<&Times::p99>},
    {"perfscope.margin", "sampling margin (inc)", "sec", double_type, &host_time<&Times::margin>},
    {"perfscope.device", "device (inc)", "sec", double_type, &device_time<&Times::total>},
    {"perfscope.device.first", "device first (inc)", "sec", double_type,
     &device_time<&Times::first>},
    {"perfscope.device.p50", "device p50 (inc)", "sec", double_type, &device_time<&Times::p50>},
    {"perfscope.occupancy", "occupancy", "fraction", double_type, &occupancy_of},
    {"perfscope.flops", "flops", "count", double_type, &amount<&Region::flops>},
    {"perfscope.bytes", "bytes", "byte", uint_type, &amount<&Region::bytes>},
    {"perfscope.items", "items", "count", uint_type, &amount<&Region::items>},
    {"perfscope.waste.bytes", "wasted bytes", "byte", uint_type, &wasted_bytes},
    {"perfscope.waste.time", "wasted time", "sec", double_type, &wasted_time},
    {"perfscope.bytes.sent", "bytes sent", "byte", uint_type, &amount<&Region::bytes_sent>},
    {"perfscope.bytes.received", "bytes received", "byte", uint_type,
     &amount<&Region::bytes_received>},
    // The rest are for merged profiles, under the names of Caliper's "spot" summary.
    {"min#inclusive#sum#time.duration", "Min time/rank", "sec", double_type,
     &per_rank<&RankSpread::min>},
    {"max#inclusive#sum#time.duration", "Max time/rank", "sec", double_type,
     &per_rank<&RankSpread::max>},
    {"avg#inclusive#sum#time.duration", "Avg time/rank", "sec", double_type,
     &rank_mean<&host_time<&Times::total>>},
    {"sum#inclusive#sum#time.duration", "Total time", "sec", double_type,
     &host_time<&Times::total>},
    {"min#scale#sum#time.duration.ns", "Min time/rank (exc)", "sec", double_type,
     &per_rank<&RankSpread::min_self>},
    {"max#scale#sum#time.duration.ns", "Max time/rank (exc)", "sec", double_type,
     &per_rank<&RankSpread::max_self>},
    {"avg#scale#sum#time.duration.ns", "Avg time/rank (exc)", "sec", double_type,
     &rank_mean<&host_time<&Times::self>>},
    {"sum#scale#sum#time.duration.ns", "Total time (exc)", "sec", double_type,
     &host_time<&Times::self>},
    {"min#sum#rc.count", "Calls/rank (min)", "count", uint_type, &per_rank<&RankSpread::min_calls>},
    {"max#sum#rc.count", "Calls/rank (max)", "count", uint_type, &per_rank<&RankSpread::max_calls>},
    {"avg#sum#rc.count", "Calls/rank (avg)", "count", double_type,
     &rank_mean<&amount<&Region::calls>>},
    {"sum#sum#rc.count", "Calls (total)", "count", uint_type, &amount<&Region::calls>},
    {"perfscope.ranks", "Ranks", "count", uint_type, &per_rank<&RankSpread::ranks>},
    {"perfscope.slowest", "Slowest rank", "rank", uint_type, &per_rank<&RankSpread::slowest>},
};

inline constexpr std::size_t first_rank_metric = std::size(metrics) - 14;
static_assert(std::string_view(metrics[first_rank_metric].alias) == "Min time/rank");

}  // namespace cali

}  // namespace detail
PERFSCOPE_END_COLD

#endif
