// The statistics of a region's calls, and how threads and ranks share its time.

#ifndef PERFSCOPE_PROFILE_TIMES_HPP
#define PERFSCOPE_PROFILE_TIMES_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/profile/topic.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// How many calls took about `duration`.
struct Bin {
  Duration duration{};
  std::uint64_t calls = 0;
};

/// Statistics of a region's calls. A call that is still open counts with its time so far.
struct Times {
  std::uint64_t calls = 0;  ///< How many calls were timed.
  Duration total{};         ///< Summed over threads.
  Duration self{};          ///< `total` less the children that ran on the same thread, or stream.
  Duration first{};
  Duration min{};
  Duration max{};
  Duration stddev{};
  /// In a merged profile, the 128-bit sum of the calls' squared nanoseconds. It keeps `stddev`
  /// exact.
  std::uint64_t squares_high = 0, squares_low = 0;

  /// Present if only a sample of the calls was timed, so that all but `calls` and `first` are
  /// estimates. `total` is then within this of the truth, with a confidence of 95%.
  std::optional<Duration> margin;

  /// Elapsed time during which at least one thread was in the region.
  std::optional<Duration> wall;
  bool wall_is_estimate = false;

  /// Percentiles and the histogram hold the finished calls after the first.
  std::optional<Duration> p50, p90, p99;
  std::vector<Bin> histogram;  ///< By rising duration.
};

/// How a region's total time is shared among those that ran it.
struct Spread {
  Duration min{};
  Duration mean{};
  Duration max{};
};

/// How a region's total time is shared among the ranks that called it.
struct RankSpread : Spread {
  std::uint64_t ranks = 0;               ///< If 0, the times and calls mean nothing.
  std::optional<std::uint64_t> slowest;  ///< The lowest rank that took `max`.
  Duration min_self{}, max_self{};
  std::optional<std::uint64_t> slowest_in_self;  ///< The lowest rank that took `max_self`.
  std::uint64_t min_calls = 0, max_calls = 0;

  /// The lowest rank that has the region, and its id there. These put siblings in order.
  std::optional<std::uint64_t> lowest;
  std::uint64_t id_on_lowest = 0;
  /// The sum over the ranks. Only a spread of the whole run has it, and then has no self times,
  /// calls or id.
  std::optional<Duration> total;
};

PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Stops at the longest duration, 292 years, which 100,000 ranks reach in 26 hours.
PERFSCOPE_ALWAYS_INLINE void add_duration(Duration& sum, Duration more) noexcept {
  Duration::rep both = 0;
  sum = __builtin_add_overflow(sum.count(), more.count(), &both) ? Duration::max() : Duration(both);
}

/// Caliper's files can have a total with no count of calls.
inline bool is_uncounted(const Times& times) noexcept {
  return times.calls == 0 && times.total.count() > 0;
}

template <>
struct Fields<Times> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... times) {
    const Presence per_call = known_if(((times.calls > 0) && ...));
    visit("calls", times.calls..., By{Merge::sum, known_if((!is_uncounted(times) && ...))});
    visit("total_ns", times.total..., By{Merge::sum});
    visit("self_ns", times.self..., By{Merge::sum});
    visit("first_ns", times.first..., By{Merge::max, per_call});
    visit("min_ns", times.min..., By{Merge::min, per_call});
    visit("max_ns", times.max..., By{Merge::max, per_call});
    visit("stddev_ns", times.stddev..., per_call);
    visit("squares_high", times.squares_high..., Presence::if_set);
    visit("squares_low", times.squares_low..., Presence::if_set);
    // Margins add up in full, as the errors of ranks need not be independent.
    visit("margin_ns", times.margin..., By{Merge::sum, Presence::if_set});
    visit("wall_ns", times.wall..., ByAll{{Merge::max}});
    visit("wall_is_estimate", times.wall_is_estimate..., By{Merge::max, Presence::if_set});
    visit("p50_ns", times.p50...);
    visit("p90_ns", times.p90...);
    visit("p99_ns", times.p99...);
    visit("histogram", times.histogram...);
  }
};

template <>
struct Fields<Spread> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... spread) {
    visit("min_ns", spread.min...);
    visit("mean_ns", spread.mean...);
    visit("max_ns", spread.max...);
  }
};

template <>
struct Fields<RankSpread> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... spread) {
    const Presence if_called = known_if(((spread.ranks > 0) && ...));
    const Presence if_self = known_if(((spread.slowest_in_self || spread.max_self.count()) && ...));
    const Presence if_counted = known_if(((spread.max_calls > 0) && ...));
    visit("ranks", spread.ranks..., By{Merge::sum});
    visit("min_ns", spread.min..., By{Merge::min, if_called});
    visit("mean_ns", spread.mean..., if_called);
    visit("max_ns", spread.max..., if_called);
    visit("slowest_rank", spread.slowest...);
    visit("total_ns", spread.total..., By{Merge::sum, Presence::if_set});
    if ((spread.total && ...)) return;
    visit("min_self_ns", spread.min_self..., By{Merge::min, if_self});
    visit("max_self_ns", spread.max_self..., if_self);
    visit("slowest_rank_in_self", spread.slowest_in_self...);
    visit("min_calls", spread.min_calls..., By{Merge::min, if_counted});
    visit("max_calls", spread.max_calls..., By{Merge::max, if_counted});
    visit("lowest_rank", spread.lowest...);
    visit("id_on_lowest_rank", spread.id_on_lowest...);
  }
};

inline bool is_shorter(const Bin& a, const Bin& b) noexcept { return a.duration < b.duration; }

/// Rounds to 8 significant bits (0.4%), so that histograms of different runs share their bins.
inline Duration bin_of(Duration duration) noexcept {
  const auto value = static_cast<std::uint64_t>(duration.count());
  if (value < 256) return duration;
  const std::uint64_t step = std::uint64_t{1} << (56 - __builtin_clzll(value));
  return Duration(static_cast<Duration::rep>((value + step / 2) & ~(step - 1)));
}

/// Each is the duration of an actual call, not an interpolation. The histogram must be sorted.
inline void take_percentiles(Times& times) noexcept {
  const std::vector<Bin>& bins = times.histogram;
  std::uint64_t calls = 0;
  for (const Bin& bin : bins) calls += bin.calls;
  if (calls == 0) return;
  const auto percentile = [&](std::uint64_t percent) {
    const std::uint64_t rank = (calls * percent + 99) / 100;
    const Bin* bin = bins.data();
    for (std::uint64_t seen = bin->calls; seen < rank; seen += bin->calls) ++bin;
    if (bin->duration < times.min) return times.min;
    return bin->duration < times.max ? bin->duration : times.max;
  };
  times.p50 = percentile(50);
  times.p90 = percentile(90);
  times.p99 = percentile(99);
}

/// Sorts and joins the bins of `times.histogram`, and takes the percentiles from it.
inline void summarise_histogram(Times& times) {
  std::vector<Bin>& bins = times.histogram;
  if (bins.empty()) return;
  sort<&is_shorter>(bins);
  std::size_t size = 0;
  for (const Bin bin : bins) {
    if (size > 0 && bins[size - 1].duration == bin_of(bin.duration)) {
      bins[size - 1].calls += bin.calls;
    } else {
      bins[size++] = {bin_of(bin.duration), bin.calls};
    }
  }
  while (bins.size() > size) bins.pop_back();
  take_percentiles(times);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
