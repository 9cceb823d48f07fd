#include <sys/prctl.h>

#include <future>
#include <stdexcept>
#include <thread>

#include "recording.hpp"

namespace {

using Measure = Recording;

TEST_F(Measure, RootsPathsAtTheCallableAndStaysOutOfTheProcessProfile) {
  PERFSCOPE_SCOPE("outer");
  call("solve", 7);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const perfscope::Profile profile = perfscope::measure([] {
      pass(5);
      PERFSCOPE_SCOPE("solve");
      call("inner", 20);
    });
    EXPECT_EQ(calls_by_path(profile), (CallCounts{{"solve", 1}, {"solve/inner", 1}}));
    EXPECT_EQ(profile.elapsed, 25ns);
    EXPECT_EQ(profile.outside, 5ns);
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"outer", 1}, {"outer/solve", 1}}));
  EXPECT_EQ(region_at({"outer"}).host.self, 50ns);
}

TEST_F(Measure, HasTheThreadsThatItStartsWhileItLasts) {
  std::promise<void> first_call;
  std::promise<void> ended;
  std::thread outlasting;
  const perfscope::Profile profile = perfscope::measure([&] {
    PERFSCOPE_SCOPE("outer");
    std::thread([parent = perfscope::current()] {
      const perfscope::Scope scope("worker", parent);
    }).join();
    for (int i = 0; i < 3; ++i)
      std::thread([] { std::thread([] { call("grandchild"); }).join(); }).join();
    outlasting = std::thread([&] {
      call("early");
      first_call.set_value();
      ended.get_future().wait();
      call("late");
    });
    first_call.get_future().wait();
  });
  ended.set_value();
  outlasting.join();
  EXPECT_EQ(calls_by_path(profile),
            (CallCounts{{"outer", 1}, {"outer/worker", 1}, {"grandchild", 3}, {"early", 1}}));
  EXPECT_THAT(profile.unattributed, testing::IsEmpty());
  EXPECT_EQ(calls_by_path(), (CallCounts{{"late", 1}}));
}

TEST_F(Measure, NamesWhatOlderThreadsAndTheirChildrenCalledMeanwhile) {
  std::promise<void> ready;
  std::promise<void> go;
  std::thread pool([&] {
    call("before", 5);
    ready.set_value();
    go.get_future().wait();
    call("task");
    std::thread([] { call("its child"); }).join();
  });
  ready.get_future().wait();
  const perfscope::Profile profile = perfscope::measure([&] {
    go.set_value();
    pool.join();
  });
  EXPECT_THAT(profile.regions, testing::IsEmpty());
  EXPECT_THAT(profile.unattributed, testing::UnorderedElementsAre("task", "its child"));
}

TEST_F(Measure, LeavesTheTimerSlackAsItWas) {
  const int before = prctl(PR_GET_TIMERSLACK);
  static_cast<void>(perfscope::measure([] { static_cast<void>(perfscope::measure([] {})); }));
  EXPECT_EQ(prctl(PR_GET_TIMERSLACK), before);
}

TEST_F(Measure, UsesTheSameMemoryAgainAndShowsNothingOfTheLastTime) {
  const auto nodes = [] {
    std::size_t count = 0;
    for (const auto& thread : perfscope::detail::process_registry()->threads())
      count += thread.node_count.load();
    return count;
  };
  std::size_t after_first = 0;
  for (std::uint64_t run = 0; run < 20; ++run) {
    const perfscope::Profile profile = perfscope::measure([run] {
      for (std::uint64_t i = 0; i <= run; ++i) perfscope::Scope("own").add_items(1);
      if (run % 2 == 0)
        std::thread([parent = perfscope::current()] {
          const perfscope::Scope scope("worker", parent);
        }).join();
    });
    CallCounts expected{{"own", run + 1}};
    if (run % 2 == 0) expected["worker"] = 1;
    EXPECT_EQ(calls_by_path(profile), expected);
    EXPECT_EQ(profile.find({"own"})->items, run + 1);
    if (run == 0) after_first = nodes();
  }
  EXPECT_EQ(nodes(), after_first);
}

TEST_F(Measure, CountsDepthFromTheCallable) {
  perfscope::Config config;
  config.max_depth = 1;
  config.exclude = "(*";
  configure(config);
  PERFSCOPE_SCOPE("outer");
  EXPECT_EQ(calls_by_path(perfscope::measure([] { call("a"); })), (CallCounts{{"a", 1}}));
}

TEST_F(Measure, EndsWhenTheCallableThrows) {
  EXPECT_THROW(static_cast<void>(perfscope::measure([] { throw std::runtime_error("no"); })),
               std::runtime_error);
  call("after");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"after", 1}}));
}

TEST_F(Measure, SaysSoWhenRecordingIsOff) {
  perfscope::Config config;
  config.enable = false;
  configure(config);
  EXPECT_THAT(perfscope::measure([] { call("a"); }).notes,
              testing::ElementsAre(testing::HasSubstr("off")));
}

using PerThread = Recording;

TEST_F(PerThread, TellsApartThreadsThatRanOneAfterAnother) {
  for (const std::uint64_t time : {30U, 10U, 80U}) {
    std::thread([time] {
      for (int i = 0; i < 100; ++i) call("work", time);
    }).join();
  }
  call("work", 4000);
  const perfscope::Region work = region_at({"work"});
  ASSERT_TRUE(work.per_thread);
  EXPECT_EQ(work.threads, 4U);
  EXPECT_EQ(work.per_thread->min, 1000ns);
  EXPECT_EQ(work.per_thread->mean, 4000ns);
  EXPECT_EQ(work.per_thread->max, 8000ns);
}

}  // namespace
