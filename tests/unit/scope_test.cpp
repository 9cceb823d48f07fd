#include <cerrno>
#include <stdexcept>
#include <thread>

#include "recording.hpp"

namespace {

using Scopes = Recording;

TEST_F(Scopes, SelfTimeLeavesOutChildren) {
  {
    PERFSCOPE_SCOPE("outer");
    pass(10);
    call("inner", 30);
    call("inner", 50);
  }
  pass(7);
  const perfscope::Region outer = region_at({"outer"});
  EXPECT_EQ(outer.host.total, 90ns);
  EXPECT_EQ(outer.host.self, 10ns);
  EXPECT_EQ(outer.host.wall, 90ns);
  EXPECT_FALSE(outer.host.p50) << "the only call is the first";
  EXPECT_EQ(region_at({"outer", "inner"}).host.first, 30ns);
  EXPECT_EQ(region_at({"outer", "inner"}).host.stddev, 10ns);
  EXPECT_EQ(perfscope::snapshot().elapsed, 97ns);
  EXPECT_EQ(perfscope::snapshot().outside, 7ns);
}

TEST_F(Scopes, EveryInterfaceReachesTheSameRegion) {
  { PERFSCOPE_SCOPE("step"); }
  { PERFSCOPE_ITERATION("step"); }
  call("step");
  perfscope::begin_region("step");
  perfscope::end_region(std::string("step"));
  EXPECT_EQ(calls_by_path(), (CallCounts{{"step", 4}}));
  EXPECT_TRUE(region_at({"step"}).iteration);
}

TEST_F(Scopes, ATaskThatOutlastsItsParentIsNotOutsideAnyRegion) {
  perfscope::Parent parent;
  {
    PERFSCOPE_SCOPE("submit");
    parent = perfscope::current();
    pass(10);
  }
  std::thread([parent] {
    const perfscope::Scope task("task", parent);
    pass(100);
  }).join();
  pass(7);
  EXPECT_EQ(perfscope::snapshot().outside, 7ns);
}

TEST_F(Scopes, AnIterationMayBeMarkedAfterItsWork) {
  for (int i = 0; i < 5; ++i) {
    const perfscope::Scope step("step");
    pass(10);
    step.mark_iteration();
  }
  EXPECT_EQ(region_at({"step"}).host.total, 50ns);
}

TEST_F(Scopes, SiblingsAreInOrderOfFirstCall) {
  for (const char* name : {"c", "a", "b", "a"}) call(name, 1);
  const perfscope::Profile profile = perfscope::snapshot();
  ASSERT_EQ(profile.regions.size(), 3U);
  EXPECT_EQ(profile.regions[0].name + profile.regions[1].name + profile.regions[2].name, "cab");
}

TEST_F(Scopes, WhatWasNotMeasuredIsAbsent) {
  call("plain", 5);
  const perfscope::Region plain = region_at({"plain"});
  EXPECT_FALSE(plain.device || plain.bytes || plain.flops || plain.items || plain.occupancy);
  EXPECT_FALSE(plain.counter("PAPI_TOT_INS"));
}

TEST_F(Scopes, FindTakesTheWholePathAndAKind) {
  {
    PERFSCOPE_SCOPE("a");
    call("b");
  }
  const perfscope::Profile profile = perfscope::snapshot();
  EXPECT_NE(profile.find({"a", "b"}, perfscope::Kind::host), nullptr);
  EXPECT_EQ(profile.find({"a", "b"}, perfscope::Kind::kernel), nullptr);
  EXPECT_EQ(profile.find({"b"}), nullptr);
  EXPECT_EQ(profile.find({"x", "a", "b"}), nullptr);
  EXPECT_EQ(profile.find({}), nullptr);
}

TEST_F(Scopes, WorkCanBeDeclaredFromAnyThread) {
  {
    const perfscope::Scope scope("solve");
    const auto add = [&] {
      for (int i = 0; i < 10'000; ++i) scope.add_flops(1.5);
    };
    std::thread helper(add);
    add();
    helper.join();
    scope.add_bytes(0);
  }
  EXPECT_EQ(region_at({"solve"}).flops, 30'000);
  EXPECT_EQ(region_at({"solve"}).bytes, 0U);
  EXPECT_FALSE(region_at({"solve"}).items);
}

TEST_F(Scopes, AnOpenCallCountsButDoesNotLowerTheMinimum) {
  call("step", 100);
  PERFSCOPE_SCOPE("step");
  pass(1);
  const perfscope::Region step = region_at({"step"});
  EXPECT_EQ(step.calls, 2U);
  EXPECT_EQ(step.open_calls, 1U);
  EXPECT_EQ(step.host.total, 101ns);
  EXPECT_EQ(step.host.min, 100ns);
}

TEST_F(Scopes, EndWhenAnExceptionLeavesThem) {
  const auto fail = [] {
    PERFSCOPE_SCOPE("failing");
    throw std::runtime_error("expected");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  call("after");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"failing", 1}, {"after", 1}}));
}

TEST_F(Scopes, WorkInThreadLocalDestructors) {
  struct Late {
    ~Late() { call("late", 3); }
  };
  std::thread([] {
    thread_local const Late late;
    call("early");
  }).join();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"early", 1}, {"late", 1}}));
}

TEST_F(Scopes, FinishedThreadsAreKeptAndTheirMemoryReused) {
  const auto states = [] {
    int count = 0;
    for (const auto& each [[maybe_unused]] : perfscope::detail::process_registry()->threads())
      ++count;
    return count;
  };
  std::thread([] { call("job", 10); }).join();
  const int states_after_one = states();
  for (int i = 1; i < 200; ++i) std::thread([] { call("job", 10); }).join();
  EXPECT_EQ(states(), states_after_one);
  EXPECT_EQ(region_at({"job"}).threads, 200U);
  EXPECT_EQ(region_at({"job"}).host.wall, 2000ns);
}

TEST_F(Scopes, ATaskMayRunInsideAnotherOfItsKind) {
  PERFSCOPE_SCOPE("pool");
  const perfscope::Parent pool = perfscope::current();
  {
    const perfscope::Scope first("task", pool);
    pass(5);
    const perfscope::Scope second("task", pool);
    pass(5);
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"pool", 1}, {"pool/task", 2}}));
  EXPECT_EQ(region_at({"pool", "task"}).host.wall, 10ns);
  EXPECT_EQ(region_at({"pool", "task"}).threads, 1U);
}

TEST_F(Scopes, DeepTreesNeedNoDeepStack) {
  constexpr std::size_t depth = 30'000;
  for (std::size_t i = 0; i < depth; ++i) perfscope::begin_region("level");
  for (std::size_t i = 0; i < depth; ++i) perfscope::end_region("level");
  const perfscope::Profile profile = perfscope::snapshot();
  ASSERT_EQ(profile.regions.size(), depth);
  EXPECT_EQ(profile.regions.back().parent, depth - 2);
}

TEST_F(Scopes, LeaveErrnoAlone) {
  std::thread([] {
    errno = EDOM;
    for (int i = 0; i < 1000; ++i) call(std::to_string(i));
    EXPECT_FALSE(perfscope::write(perfscope::snapshot(), "/no/such/folder/run.json"));
    EXPECT_EQ(errno, EDOM);
  }).join();
}

TEST_F(Scopes, MetadataKeepsItsTypeAndSurvivesAReset) {
  perfscope::set_metadata("grid", "replaced");
  perfscope::set_metadata("grid", -512);
  perfscope::set_metadata("cells", ~std::uint64_t{0});
  perfscope::set_metadata("dt", 0.5F);
  perfscope::set_metadata("implicit", true);
  perfscope::set_metadata(std::string("solver"), "cg");
  perfscope::reset();
  const perfscope::Profile profile = perfscope::snapshot();
  using testing::Pointee;
  EXPECT_THAT(profile.find_metadata<std::int64_t>("grid"), Pointee(-512));
  EXPECT_THAT(profile.find_metadata<std::uint64_t>("cells"), Pointee(~std::uint64_t{0}));
  EXPECT_THAT(profile.find_metadata<double>("dt"), Pointee(0.5));
  EXPECT_THAT(profile.find_metadata<bool>("implicit"), Pointee(true));
  EXPECT_THAT(profile.find_metadata<std::string>("solver"), Pointee(std::string("cg")));
  EXPECT_EQ(profile.find_metadata<double>("grid"), nullptr);
}

}  // namespace
