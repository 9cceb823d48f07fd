// When to stop sampling. Testing after every pair at a fixed error rate would sooner or later give
// any verdict, so the looks thin out and share one error rate between them.
#ifndef PERFSCOPE_ANALYSIS_STATISTICS_SEQUENTIAL_HPP
#define PERFSCOPE_ANALYSIS_STATISTICS_SEQUENTIAL_HPP

#include <cstdint>
#include <perfscope/analysis/statistics/ratio.hpp>
#include <perfscope/analysis/statistics/samples.hpp>
#include <perfscope/analysis/statistics/verdict.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace statistics {

/// Tests the claim that a ratio of means is at most `bound`. Add pairs until `verdict()` is no
/// longer inconclusive; if there can be no more, call `conclude()`.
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
