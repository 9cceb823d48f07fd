// Threads that begin and end their calls at set times, on the test's clock.
#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "recording.hpp"

namespace {

struct Call {
  const char* name;
  std::uint64_t begin, end;  // In microseconds from the start of the step.
};
using Step = std::vector<std::vector<Call>>;  // The calls of each thread.

class Imbalance : public Recording {
 protected:
  /// On new threads, which all live to the end of the step.
  static void run(const Step& step) {
    std::vector<std::uint64_t> times;
    for (const std::vector<Call>& calls : step) {
      for (const Call& each : calls) times.insert(times.end(), {each.begin, each.end});
    }
    std::sort(times.begin(), times.end());
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t next = 0;
    const std::uint64_t start = now;
    const auto at = [&](std::uint64_t time, auto act) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return times[next] == time; });
      now = start + 1000 * time;
      act();
      ++next;
      changed.notify_all();
    };
    PERFSCOPE_SCOPE("step");
    const auto work = [&, parent = perfscope::current()](const std::vector<Call>& calls) {
      std::optional<perfscope::Scope> scope;
      for (const Call& each : calls) {
        at(each.begin, [&] { scope.emplace(each.name, parent); });
        at(each.end, [&] { scope.reset(); });
      }
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return next == times.size(); });
    };
    std::vector<std::thread> threads;
    threads.reserve(step.size());
    for (const std::vector<Call>& calls : step) threads.emplace_back(work, calls);
    for (std::thread& thread : threads) thread.join();
  }

  static double gain_in(const char* name) {
    return static_cast<double>(region_at({"step", name}).imbalance.value().count()) / 1000;
  }
};

TEST_F(Imbalance, IsSummedStepByStepWhicheverThreadIsSlow) {
  for (std::size_t i = 0; i < 12; ++i) {
    Step step(4, {{"chunk", 0, 100}});
    step[i % 4] = {{"chunk", 0, 1000}};
    run(step);
  }
  EXPECT_NEAR(gain_in("chunk"), 12 * (1000 - 1300 / 4.0), 50);
}

TEST_F(Imbalance, EqualCallsHaveNoneHoweverTheyAreStaggered) {
  for (int i = 0; i < 12; ++i)
    run({{{"chunk", 0, 500}}, {{"chunk", 200, 700}}, {{"chunk", 400, 900}}});
  EXPECT_NEAR(gain_in("chunk"), 0, 50);
}

TEST_F(Imbalance, GapsBetweenAThreadsCallsAreNotTakenForWaiting) {
  run({{{"part", 0, 300}, {"part", 600, 700}}, {{"part", 100, 200}, {"part", 400, 700}}});
  EXPECT_NEAR(gain_in("part"), 0, 5);
}

TEST_F(Imbalance, RegionsThatMakeUpForEachOtherHaveNone) {
  run({{{"a", 0, 1000}, {"b", 1000, 1200}}, {{"a", 0, 200}, {"b", 200, 1200}}});
  EXPECT_EQ(gain_in("a") + gain_in("b"), 0);
  perfscope::reset();
  run({{{"a", 0, 1000}, {"b", 1000, 1200}},
       {{"a", 0, 200}, {"b", 1000, 2000}}});  // With a barrier.
  EXPECT_NEAR(gain_in("a") + gain_in("b"), 800, 5);
}

TEST_F(Imbalance, ThreadsThatTakeTurnsHaveNone) {
  run({{{"chunk", 0, 1000}}, {{"chunk", 1000, 1100}}});
  EXPECT_EQ(gain_in("chunk"), 0);
}

}  // namespace
