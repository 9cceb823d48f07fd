// Fieller's interval for the ratio of two means, of values that are not negative. Means, because
// a median or a minimum would hide a cost that only some calls pay.
#ifndef PERFSCOPE_ANALYSIS_STATISTICS_RATIO_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_RATIO_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/statistics/samples.hpp>
#include <perfscope/analysis/statistics/student.hpp>
#include <perfscope/analysis/statistics/verdict.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace statistics {

/// The true ratio is outside [low, high] with at most the error rate that was asked for.
struct Ratio {
  std::optional<double> estimate;  ///< Empty if the denominator is zero.
  double low = 0;
  std::optional<double> high;  ///< Empty if the samples set no upper limit.

  /// The verdict on the claim that the ratio is at most `bound`.
  [[nodiscard]] Verdict at_most(double bound) const noexcept {
    if (low > bound) return Verdict::fail;
    return high && *high <= bound ? Verdict::pass : Verdict::inconclusive;
  }
};

/// Turns a sum of products of deviations into the variance, or covariance, of means.
inline double of_means(double deviations, std::uint64_t count) noexcept {
  return count > 1 ? deviations / static_cast<double>(count) / static_cast<double>(count - 1) : 0;
}

inline double variance_of_mean(const Sample& sample) noexcept {
  return of_means(sample.squared_deviations, sample.count);
}

/// The ratios r for which a t-test cannot tell `above - r * below` from zero.
inline Ratio fieller(const Sample& above, const Sample& below, double covariance,
                     std::uint64_t freedom, double error_rate) noexcept {
  Ratio ratio;
  if (above.count > 0 && below.mean > 0) ratio.estimate = above.mean / below.mean;
  if (!ratio.estimate || above.count < 2 || below.count < 2) return ratio;

  // They are those with a r^2 - 2 b r + c <= 0.
  const double t = student_critical_value(error_rate, freedom);
  const double a = below.mean * below.mean - t * t * variance_of_mean(below);
  const double b = above.mean * below.mean - t * t * covariance;
  const double c = above.mean * above.mean - t * t * variance_of_mean(above);
  const double q = b + std::sqrt(std::max(b * b - a * c, 0.0));
  if (c > 0) ratio.low = c / q;
  if (a > 0) ratio.high = q / a;
  return ratio;
}

/// Welch's degrees of freedom for `above - r * below` at the estimated r, rounded down.
inline std::uint64_t welch_freedom(const Sample& above, const Sample& below) noexcept {
  const double first = variance_of_mean(above) * below.mean * below.mean;
  const double second = variance_of_mean(below) * above.mean * above.mean;
  if (above.count < 2 || below.count < 2 || first + second <= 0) return 1;
  const double share = first / (first + second);
  const double freedom = 1 / (share * share / static_cast<double>(above.count - 1) +
                              (1 - share) * (1 - share) / static_cast<double>(below.count - 1));
  return static_cast<std::uint64_t>(freedom + 1e-9);
}

/// From independent samples, of any sizes. With fewer than two values a side it has no limits.
inline Ratio ratio_of_means(const Sample& numerator, const Sample& denominator,
                            double error_rate) noexcept {
  return fieller(numerator, denominator, 0, welch_freedom(numerator, denominator), error_rate);
}

inline Ratio ratio_of_means(const PairedSample& pairs, double error_rate) noexcept {
  const std::uint64_t count = pairs.numerator.count;
  return fieller(pairs.numerator, pairs.denominator, of_means(pairs.crossed_deviations, count),
                 count - 1, error_rate);
}

}  // namespace statistics
PERFSCOPE_END_NAMESPACE

#endif
