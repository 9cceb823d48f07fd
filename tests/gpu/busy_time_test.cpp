#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <perfscope/backends/gpu/activity/busy_time.hpp>
#include <random>
#include <vector>

namespace {

using perfscope::detail::gpu::BusyTime;

/// Spans arrive up to `lateness` out of order.
std::pair<double, bool> relative_error(unsigned seed, std::int64_t spans, std::int64_t lateness) {
  std::mt19937_64 random(seed);
  const auto below = [&random](std::int64_t limit) {
    return std::uniform_int_distribution<std::int64_t>(0, limit)(random);
  };
  const auto busy = std::make_unique<BusyTime>();
  std::vector<bool> covered(static_cast<std::size_t>(20 * spans + lateness + 20));
  for (std::int64_t i = 0; i < spans; ++i) {
    const std::int64_t begin = 20 * i + lateness - below(lateness);
    const std::int64_t end = begin + below(19);
    busy->add({begin, end});
    std::fill(covered.begin() + begin, covered.begin() + end, true);
  }
  const auto exact = static_cast<double>(std::count(covered.begin(), covered.end(), true));
  return {std::abs(static_cast<double>(busy->total()) / exact - 1), busy->is_estimate()};
}

TEST(BusyTime, IsExactForSpansThatComeSomewhatOutOfOrder) {
  for (unsigned seed = 0; seed < 10; ++seed)
    EXPECT_EQ(relative_error(seed, 3000, 2000), std::pair(0.0, false));
}

TEST(BusyTime, IsAnEstimateAndSaysSoForSpansThatComeVeryLate) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const auto [error, is_estimate] = relative_error(seed, 5000, 40'000);
    EXPECT_LT(error, 0.05);
    EXPECT_TRUE(is_estimate);
  }
}

}  // namespace
