// The whole procedure of a comparison, on a simulated machine with seeded noise.
#include <perfscope/detail/testing/rounds.hpp>

#include "fixtures.hpp"

namespace {

using perfscope::Time;
using perfscope::Verdict;

class SimulatedRounds : public testing::Test {
 protected:
  /// `cost(side)` is the time of one call before noise.
  template <class Cost>
  Verdict run(Cost cost, const std::vector<double>& bounds = {1.05}) {
    perfscope::detail::Rounds rounds(bounds, 0.001, random());
    now = {};
    const auto time_batch = [&](std::size_t side, std::uint64_t calls) {
      Time time{};
      for (std::uint64_t call = 0; call < calls; ++call) time += cost(side);
      time *= noise(random);
      now += time;
      return time;
    };
    return rounds.run(
        time_batch, [this] { return now; }, 10s);
  }

  template <class Cost>
  int times_in_100(Verdict verdict, Cost cost) {
    int count = 0;
    for (int trial = 0; trial < 100; ++trial) count += run(cost) == verdict ? 1 : 0;
    return count;
  }

  static auto steady(Time candidate, Time baseline) {
    return [=](std::size_t side) { return side == 0 ? candidate : baseline; };
  }

  Time now{};
  std::mt19937_64 random{1};
  std::lognormal_distribution<double> noise{0, 0.03};
};

TEST_F(SimulatedRounds, DecideAtAnyScaleAndStopEarly) {
  for (const Time call : {1us, 100us, 10'000us}) {
    EXPECT_EQ(times_in_100(Verdict::pass, steady(call, call)), 100);
    // Each side runs 1,400 times or for a second, and then up to half as long again.
    EXPECT_LT(now, 100ms + 3 * std::min<Time>(1400 * call, 1s));
    EXPECT_EQ(times_in_100(Verdict::fail, steady(1.1 * call, call)), 100);
  }
}

TEST_F(SimulatedRounds, CountASlowdownInOneCallOfTen) {
  noise =
      std::lognormal_distribution<double>(0, 0.001);  // The other nine alone would pass at once.
  const auto cost = [&](std::size_t side) { return side == 0 && random() % 10 == 0 ? 5ms : 1ms; };
  EXPECT_EQ(times_in_100(Verdict::fail, cost), 100);
}

TEST_F(SimulatedRounds, DoNotPassOneCallIn200ThatDoublesTheMean) {
  const auto cost = [&](std::size_t side) {
    return side == 0 && random() % 200 == 0 ? 201ms : 1ms;
  };
  EXPECT_LE(times_in_100(Verdict::pass, cost), 2);
}

TEST_F(SimulatedRounds, AreNotMisledByAColdStartOrDriftOrTurn) {
  int calls = 0;
  const auto cost = [&](std::size_t side) -> Time {
    if (side == 0 && now < 10ms) return 5ms;
    return (1ms + now / 1000) * (++calls % 2 == 0 ? 1.1 : 1.0);
  };
  EXPECT_EQ(times_in_100(Verdict::pass, cost), 100);
}

TEST_F(SimulatedRounds, AreInconclusiveWhenTimeRunsOut) {
  EXPECT_EQ(run(steady(1.05ms, 1ms)), Verdict::inconclusive);
  EXPECT_GE(now, 10s);
  EXPECT_LT(now, 10s + 3ms);
  EXPECT_EQ(run(steady(2s, 1s)), Verdict::inconclusive);
}

TEST_F(SimulatedRounds, DecideOnSlowCallsFromWhatFitsInTheTime) {
  EXPECT_EQ(run(steady(100ms, 200ms)), Verdict::pass);
}

TEST_F(SimulatedRounds, PassOnlyIfEveryBoundHolds) {
  const auto cost = [](std::size_t side) { return 1000us / (side + 1); };
  EXPECT_EQ(run(cost, {2.2, 3.3}), Verdict::pass);
  EXPECT_EQ(run(cost, {2.2, 2.7}), Verdict::fail);
  EXPECT_EQ(run(cost, {2.2, 3.0}), Verdict::inconclusive);
}

}  // namespace
