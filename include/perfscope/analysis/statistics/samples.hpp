// Running summaries of samples, by Welford's method.
#ifndef PERFSCOPE_ANALYSIS_STATISTICS_SAMPLES_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_SAMPLES_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace statistics {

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

}  // namespace statistics
PERFSCOPE_END_NAMESPACE

#endif
