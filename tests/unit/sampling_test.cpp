#include <random>
#include <thread>

#include "recording.hpp"

namespace {

class Sampling : public Recording {
 protected:
  void SetUp() override {
    Recording::SetUp();
    start_sampling();
  }

  /// Returns the time that passed in the calls, without the clock's.
  template <class Length>
  static double call_often(std::uint64_t calls, Length length) {
    std::uint64_t total = 0;
    for (std::uint64_t i = 0; i < calls; ++i) {
      const std::uint64_t time = length(i);
      PERFSCOPE_SCOPE("hot");
      pass(time);
      total += time;
    }
    return static_cast<double>(total);
  }

  static double total_of(const perfscope::Region& region) {
    return static_cast<double>(region.host.total.count());
  }
};

TEST_F(Sampling, CountsEveryCallAtEveryMoment) {
  std::mt19937 random(1);
  for (std::uint64_t calls = 0; calls < 30'000;) {
    const std::uint64_t more = random() % 300;
    call_often(more + 1, [](std::uint64_t) { return 30U; });
    ASSERT_EQ(region_at({"hot"}).calls, calls += more + 1);
  }
  EXPECT_TRUE(region_at({"hot"}).host.margin);
  perfscope::reset();
  call_often(5, [](std::uint64_t) { return 30U; });
  EXPECT_EQ(region_at({"hot"}).calls, 5U);
  EXPECT_FALSE(region_at({"hot"}).host.margin);
}

TEST_F(Sampling, IsNotFooledByAnyPeriod) {
  for (const std::uint64_t period : {2U, 3U, 16U, 32U, 64U}) {
    perfscope::reset();
    reads = 0;
    const double truth =
        call_often(400'000, [period](std::uint64_t i) { return i % period == 0 ? 200U : 40U; });
    EXPECT_LT(reads, 80'000U);
    EXPECT_NEAR(total_of(region_at({"hot"})), truth, 0.02 * truth) << period;
  }
}

TEST_F(Sampling, ItsIntervalHoldsTheTruthMostOfTheTime) {
  int held = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    perfscope::reset();
    reads = 0;
    std::mt19937 random(seed);
    double truth = 0.5 * clock_read * 2 * 4096;
    for (int i = 0; i < 200'000; ++i) {
      truth += call_often(1, [&](std::uint64_t) { return random() % 16 == 0 ? 400U : 20U; });
      pass(random() % 100);
    }
    const perfscope::Region hot = region_at({"hot"});
    const auto margin = static_cast<double>(hot.host.margin.value().count());
    EXPECT_LT(margin, 0.25 * truth);
    held += std::abs(total_of(hot) - truth) <= margin ? 1 : 0;
  }
  EXPECT_GE(held, 8);
}

TEST_F(Sampling, LongAndRareRegionsAreAlwaysTimed) {
  for (int i = 0; i < 6000; ++i) {
    call("long", 10'000);
    call("rare", 10);
  }
  EXPECT_FALSE(region_at({"long"}).host.margin);
  EXPECT_FALSE(region_at({"rare"}).host.margin);
}

TEST_F(Sampling, ARegionThatBecomesLongIsTimedAgain) {
  call_often(20'000, [](std::uint64_t) { return 20U; });
  call_often(10'000, [](std::uint64_t) { return 50'000U; });
  reads = 0;
  call_often(100, [](std::uint64_t) { return 50'000U; });
  EXPECT_EQ(reads, 200U);
}

TEST_F(Sampling, AChangeToLongCallsIsSeen) {
  for (const std::uint64_t before : {20'000U, 20'017U, 20'040U}) {
    perfscope::reset();
    call_often(before, [](std::uint64_t) { return 20U; });
    const double truth = call_often(200, [](std::uint64_t) { return 5'000'000U; });
    EXPECT_NEAR(total_of(region_at({"hot"})), truth, 0.01 * truth);
    EXPECT_EQ(region_at({"hot"}).calls, before + 200);
  }
}

TEST_F(Sampling, ARareSlowChildIsInItsParentAndSparesItsSibling) {
  for (int i = 1; i <= 100'000; ++i) {
    PERFSCOPE_SCOPE("insert");
    call("hash", 40);
    if (i % 19'001 == 0) call("rehash", 100'000'000);
  }
  EXPECT_GE(region_at({"insert"}).host.total, 500ms);
  EXPECT_LT(perfscope::snapshot().outside.value(), 10ms);
  EXPECT_NEAR(total_of(region_at({"insert", "hash"})), 4e6, 4e5);
}

TEST_F(Sampling, SeesABurstOfSlowCallsBetweenTwoTimedOnes) {
  const double truth =
      call_often(100'000, [](std::uint64_t i) { return i % 20'000 >= 19'990 ? 1'000'000U : 20U; });
  EXPECT_NEAR(total_of(region_at({"hot"})), truth, 0.02 * truth);
}

TEST_F(Sampling, ATinyLeafGetsNoneOfItsParentsTime) {
  for (int i = 0; i < 3000; ++i) {
    PERFSCOPE_SCOPE("parent");
    pass(10'000);
    for (int k = 0; k < 100; ++k) call("leaf", 2);
  }
  EXPECT_LT(region_at({"parent", "leaf"}).host.total, 2ms);
  EXPECT_GT(region_at({"parent"}).host.self, 29ms);
}

TEST_F(Sampling, AnUntimedCallIsOpenToo) {
  call_often(20'000, [](std::uint64_t) { return 20U; });
  for (int i = 0; i < 10; ++i) {
    PERFSCOPE_SCOPE("hot");
    EXPECT_EQ(region_at({"hot"}).open_calls, 1U);
  }
}

TEST_F(Sampling, ChildrenOfSkippedCallsKeepTheirPlaceAndFitTheirParent) {
  std::mt19937 random(2);
  {
    PERFSCOPE_SCOPE("main");
    for (int i = 0; i < 50'000; ++i) {
      perfscope::begin_region("outer");
      call("inner", random() % 100);
      perfscope::end_region("outer");
    }
  }
  EXPECT_EQ(calls_by_path(),
            (CallCounts{{"main", 1}, {"main/outer", 50'000}, {"main/outer/inner", 50'000}}));
  const perfscope::Profile profile = perfscope::snapshot();
  for (std::size_t i = 0; i < 2; ++i) {
    const perfscope::Times& parent = profile.regions[i].host;
    EXPECT_NEAR(static_cast<double>((parent.self + profile.regions[i + 1].host.total).count()),
                static_cast<double>(parent.total.count()), 2);
  }
  EXPECT_THAT(profile.notes, testing::IsEmpty());
}

TEST_F(Sampling, RegionsAtTheTopFitTheRunAndLeaveLittleOutside) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    perfscope::reset();
    std::mt19937 random(seed);
    for (int i = 0; i < 30'000; ++i) {
      for (const char* name : {"a", "b", "c"}) call(name, random() % 16 == 0 ? 1000 : 20);
    }
    const perfscope::Profile profile = perfscope::snapshot();
    perfscope::Duration sum{};
    for (const perfscope::Region& region : profile.regions) sum += region.host.total;
    ASSERT_TRUE(profile.regions[0].host.margin);
    EXPECT_NEAR(static_cast<double>((sum + profile.outside.value()).count()),
                static_cast<double>(profile.elapsed.count()), 3);
  }
}

TEST_F(Sampling, CountsNeverGoBackWhileAThreadRuns) {
  std::thread worker([] { call_often(100'000, [](std::uint64_t) { return 20U; }); });
  std::uint64_t seen = 0;
  for (int i = 0; i < 200; ++i) {
    const std::uint64_t calls = calls_by_path()["hot"];
    EXPECT_GE(calls, std::exchange(seen, calls));
  }
  worker.join();
  EXPECT_EQ(region_at({"hot"}).calls, 100'000U);
  EXPECT_EQ(region_at({"hot"}).threads, 1U);
}

using Overhead = Sampling;

TEST_F(Overhead, IsTheTimeThatReadingTheClockAdds) {
  configure({});
  perfscope::reset();
  {
    PERFSCOPE_SCOPE("parent");
    for (int i = 0; i < 10'000; ++i) call("leaf", 30);
  }
  const perfscope::Profile profile = perfscope::snapshot();
  const auto without = [](perfscope::Duration time, std::optional<perfscope::Duration> overhead) {
    return static_cast<double>((time - overhead.value()).count());
  };
  for (const perfscope::Region& region : profile.regions)
    EXPECT_NEAR(without(region.host.total, region.overhead), 300'000, 1000) << region.name;
  EXPECT_NEAR(without(profile.elapsed, profile.overhead), 300'000, 5000);
}

}  // namespace
