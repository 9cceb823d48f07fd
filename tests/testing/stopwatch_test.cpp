#include <sched.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "fixtures.hpp"

namespace {

namespace detail = perfscope::detail;
using perfscope::Time;

/// Each test runs on one CPU.
class Stopwatch : public testing::Test {
 protected:
  void SetUp() override {
    if (access("/proc/thread-self/schedstat", R_OK) != 0)
      GTEST_SKIP() << "No scheduler statistics.";
    ASSERT_EQ(sched_getaffinity(0, sizeof all_cpus_, &all_cpus_), 0);
    cpu_set_t one_cpu{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_cpu);
    ASSERT_EQ(sched_setaffinity(0, sizeof one_cpu, &one_cpu), 0);
  }
  void TearDown() override { sched_setaffinity(0, sizeof all_cpus_, &all_cpus_); }

  /// How much of the 20 ms for which a rival takes the CPU is in the stopwatch's time.
  static Time charge(detail::Stopwatch& stopwatch, clockid_t rival) {
    Time least = Time::max();
    for (int repeat = 0; repeat < 5; ++repeat) {  // A hypervisor may pause any one of them.
      Time own{};
      const Time time = stopwatch.time([&] {
        const Time start = detail::cpu_time(CLOCK_THREAD_CPUTIME_ID);
        for (const Time end = detail::cpu_time(rival) + 20ms; detail::cpu_time(rival) < end;) {
        }
        own = detail::cpu_time(CLOCK_THREAD_CPUTIME_ID) - start;
      });
      least = std::min(least, time - own);
    }
    return least;
  }

  static Time charge_for_a_program(detail::Stopwatch& stopwatch) {
    const pid_t parent = getpid();
    const pid_t rival = fork();
    if (rival == 0) {
      while (getppid() == parent) {
      }
      _exit(0);
    }
    clockid_t clock{};
    if (rival < 0 || clock_getcpuclockid(rival, &clock) != 0) std::abort();
    const Time time = charge(stopwatch, clock);
    kill(rival, SIGKILL);
    waitpid(rival, nullptr, 0);
    return time;
  }

  static Time charge_for_a_thread(detail::Stopwatch& stopwatch) {
    std::atomic<bool> done{false};
    std::thread rival([&done] {
      while (!done) {
      }
    });
    clockid_t clock{};
    if (pthread_getcpuclockid(rival.native_handle(), &clock) != 0) std::abort();
    const Time time = charge(stopwatch, clock);
    done = true;
    rival.join();
    return time;
  }

 private:
  cpu_set_t all_cpus_{};
};

TEST_F(Stopwatch, LeavesOutOtherProgramsUntilAnotherThreadWorks) {
  detail::Stopwatch stopwatch(true);
  EXPECT_LT(charge_for_a_program(stopwatch), 10ms);
  EXPECT_GT(charge_for_a_thread(stopwatch), 10ms);
  EXPECT_GT(charge_for_a_program(stopwatch), 10ms);
}

}  // namespace
