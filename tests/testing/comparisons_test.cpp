// On the real clock. One side sleeps and the other does not, so no verdict rests on speed.
#include <limits>
#include <memory>

#include "fixtures.hpp"

namespace {

using perfscope::Effort;
using perfscope::Percent;
using perfscope::with_setup;
using Comparisons = Recording;

void nothing() {}
void nap() {
  PERFSCOPE_SCOPE("nap");
  std::this_thread::sleep_for(1ms);
}

TEST_F(Comparisons, CountASleepAndShowWhereItIs) {
  EXPECT_THAT(perfscope::no_slower_than(nothing, nap), Passes("interval"));
  EXPECT_THAT(perfscope::faster_than(nothing, nap, 2), Passes("allowed 0.500x"));
  const perfscope::Check check = no_slower_than(nap, nothing, Percent{5});
  EXPECT_THAT(check, testing::AllOf(Fails("allowed 1.050x"), Fails("\nnap ")));
  EXPECT_EQ(calls_by_path(), CallCounts{});
}

TEST_F(Comparisons, LeaveOutSetUpAndTearDown) {
  const auto slow_to_make_and_destroy = [] {
    nap();
    return std::shared_ptr<int>(new int(0), [](const int* uses) { nap(), delete uses; });
  };
  const auto use = [](const std::shared_ptr<int>& uses) { EXPECT_EQ(++*uses, 1); };
  EXPECT_THAT(faster_than(with_setup(slow_to_make_and_destroy, use), nap, 2), Passes());
  EXPECT_THAT(faster_than(with_setup(nap, nothing), nap, 2), Passes());
}

TEST_F(Comparisons, WaitForGpuWorkButNotThatOfTheSetUp) {
  const auto launch = [] { FakeGpu::get().launch(); };
  EXPECT_THAT(perfscope::faster_than(launch, nap, 10), Fails("fake kernel"));
  EXPECT_THAT(faster_than(with_setup(launch, nothing), nap, 2), Passes());
  FakeGpu::get().is_present = false;
  EXPECT_THAT(perfscope::no_slower_than(launch, nap), Fails("no GPU"));
}

TEST_F(Comparisons, AreInconclusiveWithTooLittleTime) {
  EXPECT_THAT(no_slower_than(nothing, nap, Percent{5}, Effort{5ms}),
              Gives(perfscope::Verdict::inconclusive, "time limit of 5.00 ms"));
}

TEST_F(Comparisons, TellOrdersOfGrowthApart) {
  const auto work = [](std::size_t size) { size > 10 ? nap() : nothing(); };
  EXPECT_THAT(grows_no_faster_than(work, {11, 2}, perfscope::order::n_log_n),
              Fails("O(n log n), within 100%\nsize 11 takes"));
  const auto nap_at_any_size =
      with_setup([](std::size_t size) { return size; }, [](auto) { nap(); });
  EXPECT_THAT(grows_no_faster_than(nap_at_any_size, {10, 100}, perfscope::order::quadratic),
              Passes("allowed 200.0x"));
}

TEST_F(Comparisons, RefuseTermsThatMakeNoSense) {
  const auto work = [](std::size_t) { ADD_FAILURE(); };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(no_slower_than(nap, nap, Percent{nan}), Fails("tolerance"));
  EXPECT_THAT(perfscope::faster_than(nap, nap, 0), Fails("factor"));
  EXPECT_THAT(faster_than(nap, nap, 1, Effort{0s}), Fails("time limit"));
  EXPECT_THAT(faster_than(nap, nap, 1, Effort{1s, 1}), Fails("error rate"));
  EXPECT_THAT(grows_no_faster_than(work, {}, perfscope::order::linear), Fails("largest"));
  EXPECT_THAT(grows_no_faster_than(work, {10, 20}, perfscope::order::linear), Fails("largest"));
  EXPECT_THAT(grows_no_faster_than(work, {1, 20}, perfscope::order::log_n), Fails("size 1"));
}

}  // namespace
