// Uses the public names for tests and analysis, which <perfscope.hpp> leaves out.
#include <perfscope/analysis/merge.hpp>
#include <perfscope/analysis/what_if.hpp>
#include <perfscope/gtest.hpp>
#include <perfscope/testing.hpp>

#include "recording.hpp"

namespace {

using WholeApi = Recording;

TEST_F(WholeApi, ChecksAProfile) {
  const perfscope::Profile profile = perfscope::measure([] { call("solve", 1000); });
  perfscope::fail_inconclusive = false;
  PERFSCOPE_ASSERT(perfscope::that(profile, {"solve"}).calls().equals(1));
  PERFSCOPE_EXPECT(perfscope::that(profile, {"solve"}).time().equals(1us));
}

TEST_F(WholeApi, RefusesComparisonsThatMakeNoSense) {
  const auto work = perfscope::with_setup([] { return 1; }, [](int number) { return number; });
  const perfscope::Effort effort{1s, 0.01};
  for (const perfscope::Check& check :
       {perfscope::no_slower_than(work, work, perfscope::Percent{-1}, effort),
        perfscope::faster_than(work, work, 0, effort),
        perfscope::grows_no_faster_than([](std::size_t size) { return size; }, {10},
                                        perfscope::order::linear)}) {
    EXPECT_EQ(check.verdict, perfscope::Verdict::fail) << check.message;
  }
}

TEST_F(WholeApi, MergesAndEstimates) {
  call("solve", 100'000'000);
  const perfscope::Profile profile = perfscope::snapshot();
  EXPECT_EQ(calls_by_path(perfscope::merge(profile, profile)), (CallCounts{{"solve", 2}}));

  perfscope::WhatIf question;
  question.regions = {"solve"};
  EXPECT_EQ(perfscope::what_if(profile, question).front().elapsed, 50ms);
}

}  // namespace
