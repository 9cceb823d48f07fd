#include <gtest/gtest.h>

#include <cmath>
#include <initializer_list>
#include <map>
#include <perfscope/analysis/statistics.hpp>
#include <random>

namespace {

namespace statistics = perfscope::statistics;
using perfscope::Verdict;

statistics::Sample sample_of(std::initializer_list<double> values) {
  statistics::Sample sample;
  for (const double value : values) sample.add(value);
  return sample;
}

/// Seeded times with a mean of 1 and a tail to the right.
class Noise {
 public:
  explicit Noise(double spread) : times_(-spread * spread / 2, spread) {}
  double operator()() { return times_(engine_); }

 private:
  std::mt19937_64 engine_{1};
  std::lognormal_distribution<double> times_;
};

TEST(Student, MatchesPublishedTables) {
  EXPECT_NEAR(statistics::student_critical_value(0.05, 1), 12.706, 1e-3);
  EXPECT_NEAR(statistics::student_critical_value(0.05, 2), 4.303, 1e-3);
  EXPECT_NEAR(statistics::student_critical_value(0.01, 5), 4.032, 1e-3);
  EXPECT_NEAR(statistics::student_critical_value(0.001, 30), 3.646, 1e-3);
  EXPECT_NEAR(statistics::student_critical_value(0.05, 1'000'000), 1.960, 3e-3);
}

TEST(RatioOfMeans, OverAnExactDenominatorIsStudentsInterval) {
  const auto ratio = ratio_of_means(sample_of({18, 20, 22}), sample_of({10, 10}), 0.05);
  EXPECT_EQ(ratio.estimate, 2);
  EXPECT_NEAR(ratio.low, 2 - 0.4303 * 2 / std::sqrt(3), 1e-4);
  EXPECT_NEAR(ratio.high.value_or(0), 2 + 0.4303 * 2 / std::sqrt(3), 1e-4);
}

TEST(RatioOfMeans, TakesASummaryInPlaceOfValues) {
  const statistics::Sample below = sample_of({9, 10, 12});
  EXPECT_DOUBLE_EQ(ratio_of_means(statistics::Sample::from_summary(3, 20, 2), below, 0.05).low,
                   ratio_of_means(sample_of({18, 20, 22}), below, 0.05).low);
}

TEST(RatioOfMeans, SetsNoLimitThatTheSamplesDoNot) {
  const auto single = ratio_of_means(sample_of({20}), sample_of({10}), 0.05);
  EXPECT_EQ(single.estimate, 2);
  EXPECT_EQ(single.at_most(1), Verdict::inconclusive);
  EXPECT_EQ(single.at_most(100), Verdict::inconclusive);
  EXPECT_FALSE(ratio_of_means(sample_of({1, 2}), sample_of({0, 0}), 0.05).estimate);
  EXPECT_FALSE(ratio_of_means(statistics::PairedSample{}, 0.05).estimate);

  const auto wild = ratio_of_means(sample_of({100, 101, 102}), sample_of({1, 1, 9}), 0.05);
  EXPECT_FALSE(wild.high);
  EXPECT_EQ(wild.at_most(2), Verdict::fail);
}

TEST(RatioOfMeans, PairingCancelsDrift) {
  statistics::PairedSample pairs;
  for (const double speed : {1.0, 1.5, 1.2, 1.9, 1.1}) pairs.add(1.1 * speed, speed);
  EXPECT_EQ(ratio_of_means(pairs, 0.05).at_most(1.05), Verdict::fail);
  EXPECT_EQ(ratio_of_means(pairs.numerator, pairs.denominator, 0.05).at_most(1.05),
            Verdict::inconclusive);
}

TEST(RatioOfMeans, MissesAsOftenAsItSaysEvenWithFewValues) {
  Noise noise(0.1);
  const auto misses = [](const statistics::Ratio& ratio) {
    return ratio.at_most(1.5) == Verdict::inconclusive ? 0 : 1;
  };
  for (const int count : {3, 5, 20}) {
    int paired = 0;
    int unpaired = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      statistics::PairedSample pairs;
      for (int i = 0; i < count; ++i) {
        const double above = 1.5 * noise();
        pairs.add(above, noise());
      }
      paired += misses(ratio_of_means(pairs, 0.05));
      unpaired += misses(ratio_of_means(pairs.numerator, pairs.denominator, 0.05));
    }
    // 100 are due, give or take 10. Rounding Welch's freedom down errs on the safe side.
    EXPECT_NEAR(paired, 100, 30) << count;
    EXPECT_NEAR(unpaired, 80, 50) << count;
  }
}

std::map<Verdict, int> sequential_verdicts(double true_ratio, double error_rate, int trials) {
  Noise noise(0.08);
  std::map<Verdict, int> verdicts;
  for (int trial = 0; trial < trials; ++trial) {
    statistics::SequentialTest test(1.05, error_rate, 10);
    while (test.verdict() == Verdict::inconclusive && test.count() < 400) {
      const double above = true_ratio * noise();
      test.add(above, noise());
    }
    test.conclude();
    ++verdicts[test.verdict()];
  }
  return verdicts;
}

TEST(SequentialTest, PassesEqualAndFailsSlowerSamples) {
  EXPECT_EQ(sequential_verdicts(1.0, 0.001, 500)[Verdict::pass], 500);
  EXPECT_EQ(sequential_verdicts(1.1, 0.001, 500)[Verdict::fail], 500);
}

TEST(SequentialTest, KeepsItsErrorRateOverAllLooksAtTheBound) {
  EXPECT_GE(sequential_verdicts(1.05, 0.1, 500)[Verdict::inconclusive], 450);
}

TEST(SequentialTest, NeedsItsFewestPairsAndConcludesFromTheLast) {
  statistics::SequentialTest test(1.05, 0.001, 10);
  for (int i = 0; i < 9; ++i) test.add(2, 1);
  test.conclude();
  EXPECT_EQ(test.ratio().estimate, 2);
  EXPECT_EQ(test.verdict(), Verdict::inconclusive);
  test.add(2, 1);
  EXPECT_EQ(test.verdict(), Verdict::fail);
}

}  // namespace
