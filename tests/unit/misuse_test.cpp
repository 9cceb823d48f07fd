#include <algorithm>
#include <cmath>
#include <memory>
#include <thread>

#include "recording.hpp"

namespace {

class Misuse : public Recording {
 protected:
  void SetUp() override {
    Recording::SetUp();
    testing::internal::CaptureStderr();
  }

  static void expect_one_warning(const std::string& words) {
    const std::string said = testing::internal::GetCapturedStderr();
    EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 1) << said;
    EXPECT_THAT(said, testing::HasSubstr(words));
    EXPECT_THAT(perfscope::snapshot().notes, testing::ElementsAre(testing::HasSubstr(words)));
  }
};

TEST_F(Misuse, AnEndWithNoBeginClosesNothing) {
  {
    PERFSCOPE_SCOPE("io");
    for (int i = 0; i < 100; ++i) perfscope::end_region("io");
    call("inside", 5);
  }
  expect_one_warning("\"io\" was ended with no begin");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"io", 1}, {"io/inside", 1}}));
}

TEST_F(Misuse, EndsOutOfOrderEndTogether) {
  perfscope::begin_region("a");
  perfscope::begin_region("b");
  pass(5);
  perfscope::end_region("a");
  pass(5);
  perfscope::end_region("b");
  call("after");
  expect_one_warning("\"b\" was still open");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"a", 1}, {"a/b", 1}, {"after", 1}}));
  EXPECT_EQ(region_at({"a", "b"}).host.total, 5ns);
}

TEST_F(Misuse, AnEndFindsItsBeginBelowThousandsOfForgottenOnes) {
  perfscope::begin_region("solve");
  for (int i = 0; i < 2000; ++i) perfscope::begin_region("forgotten");
  perfscope::end_region("solve");
  call("after");
  expect_one_warning("\"forgotten\" was still open");
  EXPECT_EQ(region_at({"after"}).calls, 1U);
}

TEST_F(Misuse, OfAnExcludedScopeGetsNoWarning) {
  configure({"", true, "task", {}});
  std::unique_ptr<perfscope::Scope> task;
  {
    PERFSCOPE_SCOPE("main");
    task = std::make_unique<perfscope::Scope>("task", perfscope::Parent{});
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Misuse, AForgottenEndDoesNotDeepenTheTree) {
  for (int i = 0; i < 3; ++i) {
    PERFSCOPE_SCOPE("step");
    perfscope::begin_region("forgotten\x1b[2J");
  }
  expect_one_warning("forgotten\\x1b[2J");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"step", 3}, {"step/forgotten\x1b[2J", 3}}));
}

TEST_F(Misuse, ARegionEndsWithItsThread) {
  std::thread([] {
    perfscope::begin_region("left open");
    pass(5);
  }).join();
  pass(5);
  expect_one_warning("when its thread ended");
  EXPECT_EQ(region_at({"left open"}).host.total, 5ns);
}

TEST_F(Misuse, ImpossibleWorkIsIgnored) {
  {
    const perfscope::Scope scope("work");
    scope.add_bytes(8);
    scope.add_bytes(-1);
    scope.add_bytes(static_cast<std::size_t>(-8));
    scope.add_flops(std::nan(""));
  }
  expect_one_warning("negative or absurd");
  EXPECT_EQ(region_at({"work"}).bytes, 8U);
  EXPECT_FALSE(region_at({"work"}).flops);
}

TEST_F(Misuse, OfManyRegionsDoesNotFloodStderr) {
  for (int i = 0; i < 1000; ++i) perfscope::end_region(std::to_string(i));
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::count(said.begin(), said.end(), '\n'), 50);
  EXPECT_THAT(said, testing::EndsWith("Further misuse is not reported.\n"));
}

}  // namespace
