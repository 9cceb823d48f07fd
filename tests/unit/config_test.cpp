#include <fnmatch.h>

#include <perfscope/detail/process/background.hpp>
#include <random>
#include <thread>

#include "recording.hpp"

namespace {

using Configuring = Recording;

TEST_F(Configuring, AnExcludedScopePassesOnTheParentThatItWasHanded) {
  const auto run = [](perfscope::Parent parent) {
    std::thread([parent] {
      const perfscope::Scope load("load", parent);
      call("parse", 5);
    }).join();
  };
  configure({"", true, "load", {}});
  {
    PERFSCOPE_SCOPE("main");
    run(perfscope::current());
    const perfscope::Scope load("load", perfscope::Parent{});
    call("at the top");
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1}, {"main/parse", 1}, {"at the top", 1}}));
  EXPECT_EQ(region_at({"main"}).host.self, 5ns);

  configure({"", true, "", 1});
  perfscope::reset();
  {
    PERFSCOPE_SCOPE("main");
    run(perfscope::current());
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1}}));
}

TEST_F(Configuring, AnExcludedRegionThatIsLeftOpenDoesNotTakeItsParentsEnd) {
  configure({"", true, "io", {}});
  for (int i = 0; i < 3; ++i) {
    perfscope::begin_region("step");
    perfscope::begin_region("io");
    perfscope::end_region("step");
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"step", 3}}));
}

TEST_F(Configuring, ARegionBeyondTheDepthDoesNotEndItsNamesake) {
  configure({"", true, "", 1});
  perfscope::begin_region("level");
  perfscope::begin_region("level");
  perfscope::end_region("level");
  pass(5);
  perfscope::end_region("level");
  EXPECT_EQ(region_at({"level"}).host.total, 5ns);
}

TEST_F(Configuring, ExcludedTimeStaysInTheParent) {
  configure({"", true, " tmp_* , operator[]", {}});
  {
    PERFSCOPE_SCOPE("main");
    call("operator[]", 1);
    perfscope::begin_region("tmp_1");
    pass(10);
    call("kept", 5);
    perfscope::end_region("tmp_1");
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1}, {"main/kept", 1}}));
  EXPECT_EQ(region_at({"main"}).host.self, 11ns);
  EXPECT_THAT(perfscope::snapshot().notes, testing::IsEmpty());
}

TEST_F(Configuring, EndsBeyondTheDepthDoNotCloseTheirNamesakes) {
  configure({"", true, "", 2});
  for (int i = 0; i < 5; ++i) perfscope::begin_region("r");
  for (int i = 0; i < 5; ++i) {
    pass(1);
    perfscope::end_region("r");
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"r", 1}, {"r/r", 1}}));
  EXPECT_EQ(region_at({"r", "r"}).host.self, 4ns);
}

TEST_F(Configuring, AppliesToRegionsAlreadySeen) {
  call("a");
  configure({"", true, "a", {}});
  call("a");
  configure({});
  call("a");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"a", 2}}));
}

TEST_F(Configuring, RecordingCanBeSwitchedInsideRegions) {
  {
    PERFSCOPE_SCOPE("on");
    configure({"", false, "", {}});
    call("off", 3);
  }
  perfscope::begin_region("begun while off");
  configure({});
  perfscope::end_region("begun while off");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"on", 1}}));
  EXPECT_EQ(region_at({"on"}).open_calls, 0U);
  EXPECT_THAT(perfscope::snapshot().notes, testing::IsEmpty());
}

TEST(Patterns, AgreeWithFnmatch) {
  std::mt19937 random(1);
  const auto word = [&](std::string_view letters) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    return text;
  };
  for (int i = 0; i < 20'000; ++i) {
    const std::string pattern = word("ab*?");
    const std::string name = word("ab");
    ASSERT_EQ(perfscope::detail::matches(pattern, name),
              fnmatch(pattern.c_str(), name.c_str(), 0) == 0)
        << pattern << " on " << name;
  }
  EXPECT_TRUE(perfscope::detail::matches("gr?n", "grün"));
}

TEST(Flushing, IsGentleOnTheFileSystemOfALargeJob) {
  for (const std::uint64_t ranks : {1U, 64U, 1000U, 5000U, 100'000U}) {
    double files_per_second = 0;
    std::uint64_t within_a_minute = 0;
    for (std::uint64_t rank = 0; rank < ranks; ++rank) {
      const double period = perfscope::detail::usual_flush_period({rank, ranks});
      files_per_second += 1 / period;
      within_a_minute += period < 60 ? 1 : 0;
    }
    EXPECT_LT(files_per_second, 80) << ranks;
    EXPECT_GE(within_a_minute, std::min<std::uint64_t>(ranks, 800) + (ranks == 1000 ? 200 : 0));
  }
}

}  // namespace
