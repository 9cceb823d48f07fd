#include <omp.h>

#include <future>
#include <thread>

#include "recording.hpp"

// clang warns of the code that it writes for a taskloop.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

namespace {

class Teams : public Recording {
 protected:
  /// The barrier makes the workers look while thread 0 has its own scope open.
  static void fork_team() {
#pragma omp parallel num_threads(3)
    {
      std::optional<perfscope::Scope> early;
      if (omp_get_thread_num() == 0) early.emplace("work");
#pragma omp barrier
      if (!early) call("work");
#pragma omp barrier
    }
  }
};

TEST_F(Teams, WorkersLandUnderTheScopeOfEachFork) {
  {
    PERFSCOPE_SCOPE("main");
    for (int step = 0; step < 50; ++step) {
      fork_team();
      call("work");
      PERFSCOPE_SCOPE("phase");
      fork_team();
    }
  }
  fork_team();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1},
                                         {"main/work", 200},
                                         {"main/phase", 50},
                                         {"main/phase/work", 150},
                                         {"work", 3}}));
  EXPECT_EQ(region_at({"main", "work"}).threads, 3U);
}

TEST_F(Teams, TasksLandUnderTheScopeThatMadeThem) {
  std::atomic<long> sum{0};
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    for (const std::string maker : {"first", "second"}) {
      const perfscope::Scope scope(maker);
      for (int i = 0; i < 40; ++i) {
#pragma omp task firstprivate(maker, i) shared(sum)
        {
          call(maker + " task");
          sum += i;
        }
      }
    }
    {
      PERFSCOPE_SCOPE("loop");
#pragma omp taskloop nogroup grainsize(2) shared(sum)
      for (long i = 100; i < 120; ++i) {
        call("part");
        sum += i;
      }
    }
    PERFSCOPE_SCOPE("wait");
#pragma omp taskwait
  }
  EXPECT_EQ(sum, 2 * 780 + 2190);
  EXPECT_EQ(calls_by_path(), (CallCounts{{"first", 1},
                                         {"first/first task", 40},
                                         {"second", 1},
                                         {"second/second task", 40},
                                         {"loop", 1},
                                         {"loop/part", 20},
                                         {"wait", 1}}));
}

TEST_F(Teams, TasksOfEveryKindStillComputeTheSame) {
  struct alignas(128) Wide {
    int value = 7;
  };
  int chain = 1;
  int by_tasks = 0;
  int by_loop = 0;
  int last = 0;
  std::atomic<int> others{0};
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    PERFSCOPE_SCOPE("maker");
    const Wide wide;
    for (int i = 0; i < 5; ++i) {
#pragma omp task depend(inout : chain) shared(chain) firstprivate(i) priority(1) untied
      chain = 2 * chain + i;
#pragma omp task firstprivate(wide) shared(others) final(i == 0) if (i != 1)
      others += wide.value + static_cast<int>(reinterpret_cast<std::uintptr_t>(&wide) % 8);
    }
    auto event =
        static_cast<omp_event_handle_t>(0);  // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
#pragma omp task detach(event) shared(others)
    {
      others += 100;
      omp_fulfill_event(event);
    }
#pragma omp taskgroup task_reduction(+ : by_tasks)
    for (int i = 0; i < 10; ++i) {
#pragma omp task in_reduction(+ : by_tasks) firstprivate(i)
      by_tasks += i;
    }
#pragma omp taskloop reduction(+ : by_loop) lastprivate(last) num_tasks(4)
    for (int i = 0; i < 100; ++i) by_loop += last = i;
  }
  EXPECT_EQ((std::vector<int>{chain, by_tasks, by_loop, last, others}),
            (std::vector<int>{58, 45, 4950, 99, 135}));
}

TEST_F(Teams, CountAsThreadsEvenWithNoScopeInThem) {
  PERFSCOPE_SCOPE("loop");
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  ++sum;
#ifdef __clang__
  GTEST_SKIP() << "libomp's idle workers are told apart only by its OMPT plugin.";
#endif
  const perfscope::Profile profile = perfscope::snapshot();
  EXPECT_EQ(*profile.find_metadata<std::uint64_t>("threads"), 3U);
}

TEST_F(Teams, EachMeasurementHasOnlyItsOwnCallsBesideAnotherThread) {
  std::promise<void> ready;
  std::promise<void> done;
  std::thread logger([&] {
    call("log", 1);
    ready.set_value();
    done.get_future().wait();
  });
  ready.get_future().wait();
  for (int run = 0; run < 4; ++run) {
    const perfscope::Profile profile = perfscope::measure([run] {
      PERFSCOPE_SCOPE("solve");
      if (run < 3) fork_team();
      pass(1);
    });
    CallCounts expected{{"solve", 1}};
    if (run < 3) expected["solve/work"] = 3;
    EXPECT_EQ(calls_by_path(profile), expected);
    EXPECT_THAT(profile.unattributed, testing::IsEmpty());
  }
  done.set_value();
  logger.join();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"log", 1}}));
}

TEST_F(Teams, NeedNoScopeOnTheForkingThread) {
  fork_team();
  perfscope::reset();
  PERFSCOPE_SCOPE("main");
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() != 0) call("work");
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1}, {"main/work", 2}}));
}

TEST_F(Teams, WallTimeCountsThreadsSideBySideOnce) {
  {
    PERFSCOPE_SCOPE("main");
#pragma omp parallel num_threads(3)
    {
      PERFSCOPE_SCOPE("work");
#pragma omp barrier
#pragma omp single
      pass(100);
    }
    pass(10);
  }
  EXPECT_EQ(region_at({"main", "work"}).host.total, 300ns);
  EXPECT_EQ(region_at({"main", "work"}).host.wall, 100ns);
  EXPECT_EQ(region_at({"main"}).host.self, 10ns);
}

TEST_F(Teams, NestedWorkersLandUnderTheirOwnForker) {
  omp_set_max_active_levels(2);
  PERFSCOPE_SCOPE("main");
  for (int step = 0; step < 10; ++step) {
#pragma omp parallel num_threads(3)
    {
      std::optional<perfscope::Scope> outer;
      if (omp_get_thread_num() < 2) outer.emplace(omp_get_thread_num() == 0 ? "zero" : "one");
      fork_team();
    }
  }
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1},
                                         {"main/zero", 10},
                                         {"main/zero/work", 30},
                                         {"main/one", 10},
                                         {"main/one/work", 30},
                                         {"main/work", 30}}));
}

TEST_F(Teams, AThreadThatOnlyLooksOnTakesNoWorkers) {
  PERFSCOPE_SCOPE("waiting");
  std::thread([] {
    PERFSCOPE_SCOPE("solver");
    fork_team();
  }).join();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"waiting", 1}, {"solver", 1}, {"solver/work", 3}}));
}

TEST_F(Teams, TwoForksAtOnceAreNotGuessed) {
  std::atomic<int> arrived{0};
  const auto meet = [&](int count) {
    for (++arrived; arrived < count;) std::this_thread::yield();
  };
  const auto fork_in = [&](const char* name) {
    PERFSCOPE_SCOPE(name);
    meet(2);
    fork_team();
    meet(4);
  };
  std::thread other(fork_in, "a");
  fork_in("b");
  other.join();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"a", 1},
                                         {"a/work", 1},
                                         {"b", 1},
                                         {"b/work", 1},
                                         {"(OpenMP workers)", 4},
                                         {"(OpenMP workers)/work", 4}}));
}

TEST_F(Teams, AWorkerCanHandOnItsParent) {
  PERFSCOPE_SCOPE("main");
  perfscope::Parent parent;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) parent = perfscope::current();
  std::thread([&] { const perfscope::Scope scope("task", parent); }).join();
  EXPECT_EQ(calls_by_path(), (CallCounts{{"main", 1}, {"main/task", 1}}));
}

}  // namespace
