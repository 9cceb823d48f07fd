// How a region's time changes as the main loop goes on.

#ifndef PERFSCOPE_PROFILE_TOPICS_TREND_HPP
#define PERFSCOPE_PROFILE_TOPICS_TREND_HPP

#include <cstdint>
#include <perfscope/profile/topic.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// A region's time along the main loop, which PERFSCOPE_ITERATION marks.
struct Trend {
  std::uint64_t steps_per_point = 1;
  std::vector<Duration> points;  ///< Its total time in each run of that many steps.
};

PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_COLD
namespace detail {

template <>
struct Fields<Trend> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... trend) {
    visit("steps_per_point", trend.steps_per_point...);
    visit("points_ns", trend.points...);
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
