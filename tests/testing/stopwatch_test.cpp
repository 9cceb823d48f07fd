#include <sched.h>

#include <atomic>
#include <future>

#include "fixtures.hpp"

namespace {

using perfscope::Time;
using perfscope::detail::Bystanders;

/// How much of the 20 ms for which another thread takes the only CPU is in a stopwatch's time.
Time charge_for_a_rival(Bystanders bystanders) {
  namespace detail = perfscope::detail;
  cpu_set_t one_cpu{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_cpu);
  EXPECT_EQ(sched_setaffinity(0, sizeof one_cpu, &one_cpu), 0);
  std::atomic<bool> done{false};
  std::thread rival([&done] {
    while (!done) {
    }
  });
  Time own{};
  const Time time = detail::Stopwatch(bystanders).time([&own] {
    const Time start = detail::cpu_time(CLOCK_THREAD_CPUTIME_ID);
    const Time end = detail::cpu_time_of_other_threads() + 20ms;
    while (detail::cpu_time_of_other_threads() < end) {
    }
    own = detail::cpu_time(CLOCK_THREAD_CPUTIME_ID) - start;
  });
  done = true;
  rival.join();
  return time - own;
}

TEST(Stopwatch, ChargesForTheWorksOwnThreadsButNotForBystanders) {
  if (access("/proc/thread-self/schedstat", R_OK) != 0) GTEST_SKIP() << "No scheduler statistics.";
  const auto least_charge = [](Bystanders bystanders) {
    Time least = Time::max();
    for (int repeat = 0; repeat < 5; ++repeat) {  // A hypervisor may pause any one of them.
      least = std::min(least, std::async(std::launch::async, charge_for_a_rival, bystanders).get());
    }
    return least;
  };
  EXPECT_GT(least_charge(Bystanders::other_programs), 10ms);
  EXPECT_LT(least_charge(Bystanders::other_programs_and_threads), 10ms);
}

}  // namespace
