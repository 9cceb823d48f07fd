// How each region's time follows a setting such as the number of threads.

#ifndef PERFSCOPE_ANALYSIS_SCALING_HPP
#define PERFSCOPE_ANALYSIS_SCALING_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/runs.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

/// What a program that scales perfectly does when the key doubles.
enum class Ideal : std::uint8_t {
  strong,     ///< Its time halves.
  weak,       ///< Its time stays.
  linear,     ///< Its time doubles.
  quadratic,  ///< Its time grows fourfold, as when the key is the side of a square.
  cubic,      ///< Its time grows eightfold.
  none        ///< The key's values are not numbers.
};

/// The runs that share a value of the key.
struct Point {
  std::string label;
  std::optional<double> amount;
  Runs runs;
};

/// A region's time at one point, compared with the first point.
struct Standing {
  std::optional<double> time;
  std::optional<double> speed_up;
  std::optional<double> efficiency;
};

/// A region that stops scaling.
struct Stall {
  std::size_t id;
  std::size_t point;  ///< From here on it falls short.
  double loss;        ///< Its own nanoseconds over the ideal, at the last point.
};

struct Scaling {
  static constexpr double least_efficiency = 0.7;
  static constexpr double least_speed_up = 1.1;  ///< Where there is no ideal.
  static constexpr double least_loss = 0.02;     ///< Of the run.

  [[nodiscard]] double ideal_speed_up(std::size_t point) const {
    if (ideal == Ideal::weak || ideal == Ideal::none) return 1;
    const double growth = *points[point].amount / *points.front().amount;
    if (ideal == Ideal::strong) return growth;
    return std::pow(growth, ideal == Ideal::cubic ? -3 : ideal == Ideal::quadratic ? -2 : -1);
  }

  [[nodiscard]] bool is_comparable(std::size_t id, std::size_t point) const {
    return !clocks_differ(points.front().runs, points[point].runs, id);
  }

  [[nodiscard]] Standing standing(std::size_t id, std::size_t point) const {
    if (!any_has(points[point].runs, id)) return {};
    const double time = mean_time(points[point].runs, id);
    const double first = mean_time(points.front().runs, id);
    if (time <= 0 || first <= 0 || !is_comparable(id, point)) return {time, {}, {}};
    if (ideal == Ideal::none) return {time, first / time, {}};
    return {time, first / time, first / time / ideal_speed_up(point)};
  }

  std::string key;
  Alignment tree;
  std::vector<Point> points;
  Ideal ideal = Ideal::none;
  std::vector<Stall> stalls;  ///< The worst first.
};

/// A size is often the side of a grid. Nearly all regions then grow with its square or its cube,
/// whereas a poor algorithm makes only a few do so.
inline Ideal ideal_of_size(const Scaling& scaling) {
  const auto own_times = [&scaling](const Point& point) {
    std::vector<double> times(scaling.tree.regions().size());
    for (std::size_t id = 0; id < times.size(); ++id) times[id] = mean_time(point.runs, id);
    return scaling.tree.own_parts(times);
  };
  const Point& first = scaling.points.front();
  const Point& last = scaling.points.back();
  const std::vector<double> before = own_times(first);
  const std::vector<double> after = own_times(last);
  const double least = mean_time(first.runs, Alignment::whole_run) / 100;
  std::vector<double> powers;
  for (std::size_t id = 0; id < before.size() && last.amount > first.amount; ++id) {
    if (before[id] > least && after[id] > 0)
      powers.push_back(std::log(after[id] / before[id]) / std::log(*last.amount / *first.amount));
  }
  if (powers.size() < 3) return Ideal::linear;
  std::sort(powers.begin(), powers.end());
  const double usual = powers[powers.size() / 4];
  return usual > 2.5 ? Ideal::cubic : usual > 1.5 ? Ideal::quadratic : Ideal::linear;
}

/// More of a resource should be faster. Any other key is a size if the run grows with it.
inline Ideal likely_ideal(const Scaling& scaling) {
  for (const std::string_view resource :
       {"threads", "ranks", "nodes", "cores", "gpus", "workers"}) {
    if (detail::iends_with(scaling.key, resource)) return Ideal::strong;
  }
  const auto time = [](const Point& point) { return mean_time(point.runs, Alignment::whole_run); };
  return time(scaling.points.back()) > time(scaling.points.front()) ? ideal_of_size(scaling)
                                                                    : Ideal::strong;
}

/// Goes by each region's own time, so that a parent is not blamed for its children.
inline std::vector<Stall> find_stalls(const Scaling& scaling) {
  const std::size_t last = scaling.points.size() - 1;
  const auto falls_short = [&](std::size_t id, std::size_t point) {
    if (!scaling.is_comparable(id, point)) return false;
    const Standing standing = scaling.standing(id, point);
    if (scaling.ideal == Ideal::none)
      return standing.time && standing.speed_up.value_or(0) < Scaling::least_speed_up;
    return standing.time && standing.efficiency.value_or(0) < Scaling::least_efficiency;
  };
  std::vector<double> losses;
  for (std::size_t id = 0; id < scaling.tree.regions().size(); ++id) {
    // With no ideal, all the time of a region that gains nothing counts as lost.
    const double ideal = scaling.ideal == Ideal::none ? 0
                                                      : mean_time(scaling.points.front().runs, id) /
                                                            scaling.ideal_speed_up(last);
    losses.push_back(
        scaling.is_comparable(id, last) ? mean_time(scaling.points.back().runs, id) - ideal : 0);
  }
  losses = scaling.tree.own_parts(losses);

  Ids ids = all_ids(losses);
  sort_by_weight(ids, losses);
  const double least =
      Scaling::least_loss * mean_time(scaling.points.back().runs, Alignment::whole_run);
  std::vector<Stall> stalls;
  for (const std::size_t id : ids) {
    if (losses[id] <= least || !falls_short(id, last)) continue;
    std::size_t point = last;
    while (point > 1 && falls_short(id, point - 1)) --point;
    stalls.push_back({id, point, losses[id]});
  }
  return stalls;
}

inline bool has_amounts(const std::vector<Point>& points) {
  // The bounds keep every ratio of two amounts finite.
  return std::all_of(points.begin(), points.end(), [](const Point& point) {
    return point.amount > 1e-100 && point.amount < 1e100;
  });
}

/// Needs at least two points, and sorts them if they are all numbers.
inline void analyse(Scaling& scaling, std::optional<Ideal> ideal) {
  if (has_amounts(scaling.points)) {
    std::sort(scaling.points.begin(), scaling.points.end(),
              [](const Point& a, const Point& b) { return a.amount < b.amount; });
    scaling.ideal = ideal.value_or(likely_ideal(scaling));
  }
  scaling.stalls = find_stalls(scaling);
}

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
