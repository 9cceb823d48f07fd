#ifndef PERFSCOPE_PROFILE_TIMES_HPP
#define PERFSCOPE_PROFILE_TIMES_HPP

#include <chrono>
#include <cstdint>
#include <optional>
#include <perfscope/support/macros.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

using Duration = std::chrono::nanoseconds;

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

PERFSCOPE_END_NAMESPACE

#endif
