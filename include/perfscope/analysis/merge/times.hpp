// Merges the statistics of calls, and their spread over ranks.

#ifndef PERFSCOPE_ANALYSIS_MERGE_TIMES_HPP
#define PERFSCOPE_ANALYSIS_MERGE_TIMES_HPP

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/profile/percentiles.hpp>
#include <perfscope/profile/times.hpp>
#include <tuple>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

__extension__ using Wide = unsigned __int128;

inline Wide square(Duration duration) noexcept {
  const auto value = static_cast<Wide>(duration.count());
  return value * value;
}

inline Wide squares_of(const Times& times) noexcept {
  const Wide kept = Wide{times.squares_high} << 64U | times.squares_low;
  return kept != 0 ? kept : times.calls * square(times.stddev) + square(times.total) / times.calls;
}

inline void set_squares(Times& times, Wide squares) noexcept {
  times.squares_high = static_cast<std::uint64_t>(squares >> 64U);
  times.squares_low = static_cast<std::uint64_t>(squares);
  const Wide of_mean = square(times.total) / times.calls;
  const auto deviations = static_cast<double>(squares > of_mean ? squares - of_mean : 0);
  times.stddev = Duration(std::llround(std::sqrt(deviations / static_cast<double>(times.calls))));
}

inline void combine(Times& into, Times& from) {
  if (into.calls == 0) std::swap(into, from);
  if (from.calls == 0) return;
  const Wide squares = squares_of(into) + squares_of(from);
  into.calls += from.calls;
  add(into.total, from.total);
  add(into.self, from.self);
  add(into.margin, from.margin);  // A bound: errors need not be independent.
  set_squares(into, squares);
  keep_greatest(into.first, from.first);
  keep_least(into.min, from.min);
  keep_greatest(into.max, from.max);
  into.wall = into.wall && from.wall ? std::max(into.wall, from.wall) : std::nullopt;
  keep_greatest(into.wall_is_estimate, from.wall_is_estimate);
  unite(into.histogram, from.histogram, by<&Bin::duration>,
        [](Bin& bin, const Bin& other) { bin.calls += other.calls; });
  into.p50 = into.p90 = into.p99 = std::nullopt;
  take_percentiles(into);
}

/// `id` is the region's in that rank's profile.
inline RankSpread spread_of_one(const Times& times, std::optional<std::uint64_t> rank,
                                std::size_t id) noexcept {
  RankSpread spread;
  spread.lowest = rank;
  spread.id_on_lowest = id;
  if (times.calls == 0) return spread;
  spread.ranks = 1;
  spread.slowest = spread.slowest_in_self = rank;
  spread.min = spread.mean = spread.max = times.total;
  spread.min_self = spread.max_self = times.self;
  spread.min_calls = spread.max_calls = times.calls;
  return spread;
}

inline Duration mean_of(Duration total, std::uint64_t count) noexcept {
  return count > 0 ? total / static_cast<Duration::rep>(count) : total;
}

inline constexpr auto first_seen = by<&RankSpread::lowest, &RankSpread::id_on_lowest>;

/// `total` is that of both.
inline void combine(RankSpread& into, RankSpread& from, Duration total) noexcept {
  if (into.ranks == 0) std::swap(into, from);
  if (first_seen(from) < first_seen(into)) {
    into.lowest = from.lowest;
    into.id_on_lowest = from.id_on_lowest;
  }
  if (from.ranks == 0) return;
  const auto keep_slower = [&](auto time, auto rank) {
    if (std::tie(into.*time, from.*rank) >= std::tie(from.*time, into.*rank)) return;
    into.*time = from.*time;
    into.*rank = from.*rank;
  };
  keep_slower(&RankSpread::max, &RankSpread::slowest);
  keep_slower(&RankSpread::max_self, &RankSpread::slowest_in_self);
  into.ranks += from.ranks;
  into.mean = mean_of(total, into.ranks);
  keep_least(into.min, from.min);
  keep_least(into.min_self, from.min_self);
  keep_least(into.min_calls, from.min_calls);
  keep_greatest(into.max_calls, from.max_calls);
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
