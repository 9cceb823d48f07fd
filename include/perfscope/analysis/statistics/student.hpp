// Student's t distribution.
#ifndef PERFSCOPE_ANALYSIS_STATISTICS_STUDENT_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_STUDENT_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace statistics {

inline constexpr double right_angle = 1.5707963267948966;

/// P(|T| < sqrt(freedom) tan(angle)), which is a finite series in the angle's cosine.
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
  // More would lengthen the series, and narrow an interval by under 1%.
  freedom = std::min<std::uint64_t>(freedom, 1000);
  double low = 0;
  double high = right_angle;
  for (int step = 0; step < 52; ++step) {
    const double middle = (low + high) / 2;
    (1 - student_coverage(middle, freedom) > error_rate ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(freedom)) * std::tan(high);
}

}  // namespace statistics
PERFSCOPE_END_NAMESPACE

#endif
