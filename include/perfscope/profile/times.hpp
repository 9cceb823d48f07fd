#ifndef PERFSCOPE_PROFILE_TIMES_HPP
#define PERFSCOPE_PROFILE_TIMES_HPP

#include <chrono>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/macros.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

using Duration = std::chrono::nanoseconds;

namespace detail {
/// Stops at the longest duration, 292 years, which 100,000 ranks reach in 26 hours.
inline void add_duration(Duration& sum, Duration more) noexcept {
  Duration::rep both = 0;
  sum = __builtin_add_overflow(sum.count(), more.count(), &both) ? Duration::max() : Duration(both);
}
}  // namespace detail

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
  /// Once merged, the calls' squared nanoseconds as one 128-bit sum, so that `stddev` cannot drift.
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
};

PERFSCOPE_END_NAMESPACE

#endif
