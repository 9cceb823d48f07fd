// A region gets slower as the main loop goes on, and stays so.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_DRIFT_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_DRIFT_HPP

#include <cstddef>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Where a series is best told as one level followed by a higher one.
struct Rise {
  std::size_t point = 0;
  double before = 0;
  double after = 0;
};

/// The least of a point and the next two, since noise only ever adds time.
inline double level_at(const Duration* point, const Duration* end) noexcept {
  double level = real(*point);
  for (int i = 0; i < 2 && ++point != end; ++i) level = lesser(level, real(*point));
  return level;
}

/// By least squares, with at least three points on each side.
inline Rise find_rise(const Duration* points, std::size_t count) noexcept {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += level_at(points + i, points + count);
  Rise best;
  double best_fit = 0;
  double sum_before = 0;
  for (std::size_t i = 1; i + 3 <= count; ++i) {
    sum_before += level_at(points + i - 1, points + count);
    const auto left = static_cast<double>(i);
    const auto right = static_cast<double>(count - i);
    const Rise rise{i, sum_before / left, (sum - sum_before) / right};
    const double fit = (rise.after - rise.before) * __builtin_sqrt(left * right);
    if (i < 3 || fit <= best_fit) continue;
    best = rise;
    best_fit = fit;
  }
  return best;
}

inline void drift(Inquiry& inquiry, Subject& subject) {
  if (subject.region == nullptr || !subject.region->trend) return;
  const Trend& trend = *subject.region->trend;
  if (trend.points.size() < 7) return;
  // The first point holds the warm-up.
  const Duration* const points = trend.points.data() + 1;
  const std::size_t count = trend.points.size() - 1;
  const Rise rise = find_rise(points, count);
  if (rise.before <= 0 || rise.after < 1.5 * rise.before) return;
  // A passing slowdown raises the mean too.
  std::size_t high = 0;
  for (std::size_t i = rise.point; i < count; ++i)
    high += real(points[i]) > (rise.before + rise.after) / 2 ? 1U : 0U;
  if (4 * high < 3 * (count - rise.point)) return;
  const double steps = real(trend.steps_per_point);
  inquiry.claim_inclusive(
      subject,
      (rise.after - rise.before) * static_cast<double>(count - rise.point) *
          subject.elapsed_per_sum,
      {"It got {slowdown_ratio}x slower from about step {step}: {after_ns} a step, from "
       "{before_ns}.",
       "Find what changes there: a growing container, more solver iterations, denormals, or a "
       "throttled clock.",
       {rise.after / rise.before, static_cast<double>(rise.point + 1) * steps,
        ratio(rise.after, steps), ratio(rise.before, steps)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
