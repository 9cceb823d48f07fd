// Is one thing slower than another? Pure functions of samples, with no clock in them.

#ifndef PERFSCOPE_ANALYSIS_STATISTICS_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/macros.hpp>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

enum class Verdict : std::uint8_t { pass, fail, inconclusive };

constexpr std::string_view to_string(Verdict verdict) noexcept {
  switch (verdict) {
    case Verdict::pass: return "pass";
    case Verdict::fail: return "fail";
    case Verdict::inconclusive: return "inconclusive";
  }
  return {};
}

namespace statistics {

/// A running summary of values, by Welford's method.
struct Sample {
  /// For values of which only a summary is left. `stddev` is the one that divides by `count - 1`.
  static Sample from_summary(std::uint64_t count, double mean, double stddev) noexcept {
    return {count, mean, count > 1 ? stddev * stddev * static_cast<double>(count - 1) : 0};
  }

  void add(double value) noexcept {
    const double step = value - mean;
    mean += step / static_cast<double>(++count);
    squared_deviations += step * (value - mean);
  }

  std::uint64_t count = 0;
  double mean = 0;
  double squared_deviations = 0;
};

/// Values taken two at a time, so that what disturbs both alike cancels.
struct PairedSample {
  void add(double above, double below) noexcept {
    const double step = above - numerator.mean;
    numerator.add(above);
    denominator.add(below);
    crossed_deviations += step * (below - denominator.mean);
  }

  Sample numerator;
  Sample denominator;
  double crossed_deviations = 0;
};

inline constexpr double right_angle = 1.5707963267948966;

/// For Student's t: P(|T| < sqrt(freedom) tan(angle)), which is a finite series in the angle's
/// cosine.
inline double student_coverage(double angle, std::uint64_t freedom) noexcept {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double sum = 0;
  double term = odd ? cosine : 1;
  for (std::uint64_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return odd ? (angle + std::sin(angle) * sum) / right_angle : std::sin(angle) * sum;
}

/// The value that |T| exceeds with probability `error_rate`.
inline double student_critical_value(double error_rate, std::uint64_t freedom) noexcept {
  // More degrees of freedom would lengthen the series, and narrow an interval by under 1%.
  freedom = std::min<std::uint64_t>(freedom, 1000);
  double low = 0;
  double high = right_angle;
  for (int step = 0; step < 52; ++step) {
    const double middle = (low + high) / 2;
    (1 - student_coverage(middle, freedom) > error_rate ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(freedom)) * std::tan(high);
}

/// A ratio of means, since a median or a minimum would hide a cost that only some calls pay. The
/// true ratio is outside [low, high] with at most the error rate that was asked for.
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

/// Turns a sum of products of deviations into the variance, or covariance, of the means.
inline double of_means(double deviations, std::uint64_t count) noexcept {
  return count > 1 ? deviations / static_cast<double>(count) / static_cast<double>(count - 1) : 0;
}

inline double variance_of_mean(const Sample& sample) noexcept {
  return of_means(sample.squared_deviations, sample.count);
}

/// Fieller's interval: the ratios r for which a t-test cannot tell `above - r * below` from zero.
/// No value may be negative.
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

/// Yuen's trimmed mean, of all but the lowest and the highest fifth. A few disturbed runs do not
/// widen its interval, as they do the mean's.
inline Sample trimmed(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t cut = values.size() / 5;
  Sample middle;
  Sample winsorised;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i >= cut && i < values.size() - cut) middle.add(values[i]);
    winsorised.add(values[std::clamp(i, cut, values.size() - 1 - cut)]);
  }
  return {middle.count, middle.mean, winsorised.squared_deviations};
}

inline Ratio ratio_of_means(const PairedSample& pairs, double error_rate) noexcept {
  const std::uint64_t count = pairs.numerator.count;
  return fieller(pairs.numerator, pairs.denominator, of_means(pairs.crossed_deviations, count),
                 count - 1, error_rate);
}

/// Tests the claim that a ratio of means is at most `bound`. Add pairs until `verdict()` is no
/// longer inconclusive; if there can be no more, call `conclude()`. Testing after every pair at one
/// error rate would sooner or later give any verdict, so the tests, or looks, get rarer and share
/// that rate.
class SequentialTest {
 public:
  /// There is no verdict from fewer than `fewest_pairs`.
  SequentialTest(double bound, double error_rate, std::uint64_t fewest_pairs) noexcept
      : bound_(bound), error_rate_(error_rate), fewest_(fewest_pairs), next_look_(fewest_pairs) {}

  void add(double numerator, double denominator) noexcept {
    pairs_.add(numerator, denominator);
    if (count() >= next_look_) look();
  }

  /// Takes in the pairs since the last look.
  void conclude() noexcept {
    if (count() > last_look_) look();
  }

  [[nodiscard]] Verdict verdict() const noexcept {
    return count() < fewest_ ? Verdict::inconclusive : ratio_.at_most(bound_);
  }

  /// As of the last look. The error rate holds for the intervals of all looks together.
  [[nodiscard]] const Ratio& ratio() const noexcept { return ratio_; }
  [[nodiscard]] const PairedSample& pairs() const noexcept { return pairs_; }
  [[nodiscard]] std::uint64_t count() const noexcept { return pairs_.numerator.count; }
  /// How many pairs the verdict rests on.
  [[nodiscard]] std::uint64_t count_at_last_look() const noexcept { return last_look_; }

 private:
  void look() noexcept {
    ++looks_;
    ratio_ = ratio_of_means(pairs_, error_rate_ / (looks_ * (looks_ + 1)));  // Shares sum to 1.
    last_look_ = count();
    next_look_ = count() + count() / 2;
  }

  double bound_;
  double error_rate_;
  std::uint64_t fewest_;
  std::uint64_t next_look_;
  std::uint64_t last_look_ = 0;
  double looks_ = 0;
  PairedSample pairs_;
  Ratio ratio_;
};

}  // namespace statistics
PERFSCOPE_END_NAMESPACE

#endif
