// Merges what two sets of ranks know of one region.

#ifndef PERFSCOPE_ANALYSIS_MERGE_REGION_HPP
#define PERFSCOPE_ANALYSIS_MERGE_REGION_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/merge/evidence.hpp>
#include <perfscope/analysis/merge/gpu.hpp>
#include <perfscope/analysis/merge/labels.hpp>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/analysis/merge/times.hpp>
#include <perfscope/profile/region.hpp>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline constexpr auto event = by<&Counter::event>;

/// Gives one rank's region the form of a merged one.
inline void prepare(Region& region, std::optional<std::uint64_t> rank, std::size_t id) {
  if (region.host.calls == 0) region.host = {};
  if (region.device && region.device->calls == 0) region.device = Times{};
  region.per_rank = spread_of_one(region.host, rank, id);
  if (region.device) region.device_per_rank = spread_of_one(*region.device, rank, id);
  if (region.gpu) sort_by(region.gpu->launches, geometry);
  sort_by(region.tags, key);
  for (std::vector<Counter>* counters : {&region.counters, &region.self_counters}) {
    if (region.calls == 0) counters->clear();
    sort_by(*counters, event);
  }
}

/// A count that leaves out some ranks' calls would mislead, so then there is none.
inline void combine(std::vector<Counter>& into, std::vector<Counter>& from) {
  const auto sum = [](Counter& own, const Counter& other) {
    own.count = own.count && other.count ? std::optional(*own.count + *other.count) : std::nullopt;
  };
  unite(into, from, event, sum, [](Counter& alone) { alone.count.reset(); });
}

/// Where no rank ran the region on several threads, each rank's time is a thread's.
inline Spread over_threads(const Region& region) noexcept {
  return region.per_thread.value_or(*region.per_rank);
}

/// What only a region with calls has.
inline void combine_calls(Region& into, Region& from) {
  if (into.per_thread || from.per_thread) {
    const Spread a = over_threads(into);
    const Spread b = over_threads(from);
    Duration total = into.host.total;
    add(total, from.host.total);
    into.per_thread = {std::min(a.min, b.min), mean_of(total, into.threads + from.threads),
                       std::max(a.max, b.max)};
  }
  keep_if_same(into.occupancy, from.occupancy);
  combine(into.counters, from.counters);
  combine(into.self_counters, from.self_counters);
}

/// Leaves the place of `into` in its tree as it is.
inline void combine(Region& into, Region& from) {
  if (into.calls == 0 && from.calls > 0) {
    from.parent = into.parent;
    from.id = into.id;
    std::swap(into, from);
  }
  if (from.calls > 0) combine_calls(into, from);
  keep_greatest(into.iteration, from.iteration);
  unite(into.tags, from.tags, key, &combine_tag);
  for (const auto count : {&Region::calls, &Region::open_calls, &Region::threads})
    into.*count += from.*count;
  for (const auto amount :
       {&Region::bytes, &Region::items, &Region::bytes_sent, &Region::bytes_received}) {
    add(into.*amount, from.*amount);
  }
  add(into.flops, from.flops);

  combine(into.host, from.host);
  combine(*into.per_rank, *from.per_rank, into.host.total);
  either(into.device, from.device, [](Times& a, Times& b) { combine(a, b); });
  either(into.device_per_rank, from.device_per_rank, [&](RankSpread& a, RankSpread& b) {
    combine(a, b, into.device ? into.device->total : Duration{});
  });
  either(into.team, from.team, [](Team& a, Team& b) { combine(a, b); });
  either(into.system, from.system, [](SystemUse& a, SystemUse& b) { combine(a, b); });
  either(into.trend, from.trend, [](Trend& a, Trend& b) { combine(a, b); });
  either(into.waste, from.waste, [](Waste& a, Waste& b) { combine(a, b); });
  either(into.gpu, from.gpu, [](GpuCalls& a, GpuCalls& b) { combine(a, b); });
  if (into.gpu && !into.gpu->launches.empty())
    into.occupancy = longest(into.gpu->launches).occupancy;
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
