// Scopes that end out of order, or on another thread.
#include <ucontext.h>

#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "recording.hpp"

namespace {

class Overlap : public Recording {
 protected:
  using Held = std::unique_ptr<perfscope::Scope>;

  void TearDown() override {
    EXPECT_THAT(perfscope::snapshot().notes, testing::IsEmpty());
    Recording::TearDown();
  }

  static Held open(const std::string& name) { return std::make_unique<perfscope::Scope>(name); }

  struct Sum {
    std::uint64_t calls = 0, time = 0;
    bool operator==(const Sum& other) const { return calls == other.calls && time == other.time; }
    friend std::ostream& operator<<(std::ostream& out, const Sum& sum) {
      return out << sum.calls << " calls in " << sum.time;
    }
  };

  static std::map<std::string, Sum> sums_by_name() {
    std::map<std::string, Sum> sums;
    for (const perfscope::Region& region : perfscope::snapshot().regions) {
      EXPECT_EQ(region.open_calls, 0U) << region.name;
      sums[region.name].calls += region.calls;
      sums[region.name].time += static_cast<std::uint64_t>(region.host.total.count());
    }
    return sums;
  }
};

TEST_F(Overlap, EachScopeHasItsOwnBeginAndEnd) {
  Held outer = open("a");
  pass(10'000'000);
  Held inner = open("b");
  pass(20'000'000);
  outer.reset();
  {
    PERFSCOPE_SCOPE("c");
    pass(40'000'000);
    inner.reset();
    call("d", 80'000'000);
  }
  EXPECT_EQ(sums_by_name(), (std::map<std::string, Sum>{{"a", {1, 30'000'000}},
                                                        {"b", {1, 60'000'000}},
                                                        {"c", {1, 120'000'000}},
                                                        {"d", {1, 80'000'000}}}));
  EXPECT_EQ(region_at({"c", "d"}).calls, 1U);
}

TEST_F(Overlap, AScopeEndsOnAnotherThreadAndLeavesThatThreadsTreeAlone) {
  {
    PERFSCOPE_SCOPE("main");
    Held moved = open("moved");
    std::thread([&] {
      PERFSCOPE_SCOPE("other");
      pass(5);
      moved.reset();
      call("inside", 7);
    }).join();
    EXPECT_EQ(region_at({"main", "moved"}).host.total, 5ns);
    call("next");
  }
  EXPECT_EQ(
      calls_by_path(),
      (CallCounts{
          {"main", 1}, {"main/moved", 1}, {"main/next", 1}, {"other", 1}, {"other/inside", 1}}));
  EXPECT_EQ(region_at({"main", "moved"}).host.total, 5ns);
}

TEST_F(Overlap, AScopeMayOutliveItsThread) {
  Held task;
  std::thread([&] { task = open("task"); }).join();
  pass(9);
  task.reset();
  EXPECT_EQ(region_at({"task"}).host.total, 9ns);
}

TEST_F(Overlap, AReassignedPointerGivesSiblings) {
  {
    PERFSCOPE_SCOPE("main");
    Held phase;
    for (int step = 0; step < 1000; ++step) {
      phase = open("read");
      pass(1);
      phase = open("solve");
      call("inside", 2);
    }
  }
  EXPECT_EQ(
      calls_by_path(),
      (CallCounts{
          {"main", 1}, {"main/read", 1000}, {"main/solve", 1000}, {"main/solve/inside", 1000}}));
  EXPECT_EQ(region_at({"main", "read"}).host.total, 1000ns);
  EXPECT_EQ(region_at({"main", "solve"}).host.total, 2000ns);
}

TEST_F(Overlap, FibersTakeTurns) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
  GTEST_SKIP() << "A sanitizer has to be told of each switch of stacks.";
#endif
  static ucontext_t scheduler;
  static ucontext_t fibers[2];
  static std::size_t running;
  std::vector<char> stacks(std::size_t{1} << 20U);
  for (std::size_t i = 0; i < 2; ++i) {
    getcontext(&fibers[i]);
    fibers[i].uc_stack = {&stacks[i * stacks.size() / 2], 0, stacks.size() / 2};
    fibers[i].uc_link = &scheduler;
    makecontext(
        &fibers[i],
        [] {
          for (int turn = 0; turn < 100; ++turn) {
            const perfscope::Scope scope(running == 0 ? "first" : "second");
            swapcontext(&fibers[running], &scheduler);
          }
        },
        0);
  }
  for (std::size_t turn = 0; turn < 202; ++turn) {
    swapcontext(&scheduler, &fibers[running = turn % 2]);
    pass(1'000'000);
  }
  EXPECT_EQ(sums_by_name(), (std::map<std::string, Sum>{{"first", {100, 200'000'000}},
                                                        {"second", {100, 200'000'000}}}));
  EXPECT_LE(perfscope::snapshot().regions.size(), 4U);
}

TEST_F(Overlap, ATaskScopeLeavesOutItsSuspensions) {
  {
    PERFSCOPE_SCOPE("main");
    perfscope::TaskScope task("task");
    pass(1);
    task.suspend();
    call("meanwhile", 10);
    std::thread([&] {
      task.resume();
      call("inside", 2);
      task.suspend();
    }).join();
  }
  EXPECT_EQ(
      calls_by_path(),
      (CallCounts{{"main", 1}, {"main/task", 2}, {"main/task/inside", 1}, {"main/meanwhile", 1}}));
  EXPECT_EQ(region_at({"main", "task"}).host.total, 3ns);
}

TEST_F(Overlap, RandomOrdersGiveExactSumsInABoundedTree) {
  const auto count_nodes = [] {
    std::size_t nodes = 0;
    for (const auto& thread : perfscope::detail::process_registry()->threads())
      nodes += thread.node_count.load();
    return nodes;
  };
  struct Task {
    Held scope;
    std::string name;
    std::uint64_t begin = 0;
  };
  std::mt19937 random(1);
  std::map<std::string, Sum> expected;
  const auto end = [&](Task& task, bool elsewhere) {
    if (!task.scope) return;
    ++expected[task.name].calls;
    expected[task.name].time += now - task.begin;
    if (elsewhere) std::thread([&] { task.scope.reset(); }).join();
    task.scope.reset();
  };
  std::vector<Task> tasks(20);
  const auto run = [&](int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      Task& task = tasks[random() % tasks.size()];
      end(task, random() % 50 == 0);
      pass(random() % 200'000);
      task.name = "task " + std::to_string(random() % 3);
      task.begin = now;
      task.scope = open(task.name);
      if (random() % 4 != 0) continue;
      call("plain", 3);
      ++expected["plain"].calls;
      expected["plain"].time += 3;
    }
  };
  const std::size_t at_start = count_nodes();
  run(10'000);
  const std::size_t early = count_nodes() - at_start;
  run(40'000);
  EXPECT_LT(count_nodes() - at_start, 2 * early);
  for (Task& task : tasks) end(task, false);
  EXPECT_EQ(sums_by_name(), expected);
  EXPECT_LT(perfscope::snapshot().regions.size(), 100U);
}

}  // namespace
