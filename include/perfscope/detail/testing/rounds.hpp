// Times several things in turn until it is known how they compare. The caller gives the clock.

#ifndef PERFSCOPE_DETAIL_TESTING_ROUNDS_HPP
#define PERFSCOPE_DETAIL_TESTING_ROUNDS_HPP

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <perfscope/analysis/statistics.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <random>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A round times one batch of calls of each side, in random order. The claim is that side 0 takes
/// at most `bounds[i]` times as long as side `i + 1`, for every i.
class Rounds {
 public:
  using TimeBatch = std::function<Time(std::size_t side, std::uint64_t calls)>;
  using Now = std::function<Time()>;

  static constexpr std::uint64_t fewest = 10;

  Rounds(const std::vector<double>& bounds, double error_rate, std::uint64_t seed)
      : order_(bounds.size() + 1),
        times_(order_.size()),
        random_(seed),
        calls_to_pass_(std::log(error_rate) / std::log(0.9)) {
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    for (const double bound : bounds) {
      tests_.emplace_back(bound, error_rate / static_cast<double>(bounds.size()), fewest);
    }
  }

  Verdict run(const TimeBatch& time_batch, const Now& now, Time deadline) {
    warm_up(time_batch, now, deadline);
    while (now() < deadline) {
      play_round(time_batch);
      for (std::size_t i = 0; i < tests_.size(); ++i) {
        tests_[i].add(times_[0].count(), times_[i + 1].count());
      }
      const Verdict so_far = verdict();
      if (so_far == Verdict::fail) return so_far;
      const auto calls_judged = static_cast<double>(tests_[0].count_at_last_look() * batch_);
      if (so_far == Verdict::pass && calls_judged >= calls_to_pass_) return so_far;
    }
    for (statistics::SequentialTest& test : tests_) test.conclude();
    return verdict();
  }

  /// One for each bound. Their samples are the nanoseconds of one call.
  [[nodiscard]] const std::vector<statistics::SequentialTest>& tests() const noexcept {
    return tests_;
  }
  /// The calls of each side, after the warm-up.
  [[nodiscard]] std::uint64_t calls() const noexcept { return tests_[0].count() * batch_; }
  [[nodiscard]] std::uint64_t batch() const noexcept { return batch_; }

 private:
  /// Also sizes the batch: long enough to dwarf the clock, and short enough that both sides meet
  /// the machine in the same state.
  void warm_up(const TimeBatch& time_batch, const Now& now, Time deadline) {
    constexpr std::chrono::microseconds shortest_round(500);
    constexpr std::uint64_t largest_batch = 1U << 24U;
    const Time start = now();
    const Time warm =
        start + std::min<Time>(std::chrono::milliseconds(20), (deadline - start) / 10);
    for (bool grew = false; now() < (grew ? deadline : warm);) {
      const Time before = now();
      play_round(time_batch);
      grew = now() - before < shortest_round && batch_ < largest_batch;
      if (grew) batch_ *= 2;
    }
  }

  void play_round(const TimeBatch& time_batch) {
    std::shuffle(order_.begin(), order_.end(), random_);
    for (const std::size_t side : order_) {
      times_[side] = time_batch(side, batch_) / static_cast<double>(batch_);
    }
  }

  [[nodiscard]] Verdict verdict() const noexcept {
    Verdict all = Verdict::pass;
    for (const statistics::SequentialTest& test : tests_) {
      if (test.verdict() == Verdict::fail) return Verdict::fail;
      if (test.verdict() == Verdict::inconclusive) all = Verdict::inconclusive;
    }
    return all;
  }

  std::vector<statistics::SequentialTest> tests_;
  std::vector<std::size_t> order_;
  std::vector<Time> times_;
  std::mt19937_64 random_;
  std::uint64_t batch_ = 1;
  double calls_to_pass_;  // Fewer could all miss a slowdown that strikes one call in ten.
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
