// How often no_slower_than gives each verdict, at a 5% tolerance, when the truth is known.
// Usage: calibration [seconds for each row] [busy processes] [busy threads]
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <map>
#include <perfscope/testing.hpp>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using perfscope::Time;
using perfscope::Verdict;
using perfscope::detail::steady_time;

/// A chain of dependent steps, so that its time is in proportion to their number.
__attribute__((noinline)) std::uint64_t compute(std::uint64_t steps) {
  thread_local std::uint64_t state = 1;
  std::uint64_t x = state;
  for (std::uint64_t i = 0; i < steps; ++i) x = (x ^ x >> 29U) * 0x9e3779b97f4a7c15U;
  return state = x;
}

Time time_of_a_step() {
  constexpr std::uint64_t steps = 100'000;
  Time least = Time::max();
  for (int repeat = 0; repeat < 200; ++repeat) {
    const Time start = steady_time();
    compute(steps);
    least = std::min(least, steady_time() - start);
  }
  return least / steps;
}

/// Returns false if it could not be started. It ends with this process.
bool start_busy_process() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child > 0;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (getppid() == parent) compute(1'000'000);
  _exit(0);
}

/// The candidate does `extra_tenths` tenths more work than the baseline in one call of `period`.
struct Case {
  const char* name;
  std::uint64_t extra_tenths;
  std::uint64_t period;
  int weight;  ///< Its rows take this many times as long: a rare error needs many trials.
};

void print_row(const Case& truth, Time call, Time step, Time budget) {
  const auto steps = static_cast<std::uint64_t>(call / step);
  // One type for both sides, so that they run the very same code.
  const auto side = [&](std::uint64_t extra) {
    return [steps, extra, period = truth.period, left = truth.period]() mutable {
      if (--left > 0) return compute(steps);
      left = period;
      return compute(steps + extra);
    };
  };
  std::map<Verdict, int> verdicts;
  std::vector<Time> times;
  for (const Time end = steady_time() + budget; times.empty() || steady_time() < end;) {
    const Time start = steady_time();
    ++verdicts[perfscope::no_slower_than(side(steps * truth.extra_tenths / 10), side(0),
                                         perfscope::Percent{5})
                   .verdict];
    times.push_back(steady_time() - start);
  }
  std::sort(times.begin(), times.end());
  using perfscope::detail::worded;
  std::printf("| %s | %s | %zu | %d | %d | %d | %s | %s |\n", truth.name, worded(call).c_str(),
              times.size(), verdicts[Verdict::pass], verdicts[Verdict::fail],
              verdicts[Verdict::inconclusive], worded(times[times.size() / 2]).c_str(),
              worded(times[times.size() * 95 / 100]).c_str());
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const auto seconds = perfscope::detail::parse_count(argc > 1 ? argv[1] : "10");
  const auto busy = perfscope::detail::parse_count(argc > 2 ? argv[2] : "0");
  const auto threads = perfscope::detail::parse_count(argc > 3 ? argv[3] : "0");
  if (!seconds || !busy || !threads || argc > 4) {
    std::fputs("Usage: calibration [seconds for each row] [busy processes] [busy threads]\n",
               stderr);
    return 2;
  }
  const Time step = time_of_a_step();
  for (std::uint64_t i = 0; i < *busy; ++i) {
    if (start_busy_process()) continue;
    std::perror("calibration: fork");
    return 1;
  }
  for (std::uint64_t i = 0; i < *threads; ++i) {
    std::thread([] {
      while (compute(1'000'000) != 0) {
      }
    }).detach();
  }
  std::puts(
      "| candidate | call | trials | pass | fail | inconclusive | median time | p95 time |\n"
      "|---|---|---|---|---|---|---|---|");
  for (const Case truth :
       {Case{"equal", 0, 1, 4}, {"10% slower", 1, 1, 1}, {"2x in 1 call of 10", 10, 10, 1}}) {
    for (const Time call : {1us, 100us, 1000us, 10'000us}) {
      print_row(truth, call, step, truth.weight * std::chrono::seconds(*seconds));
    }
  }
}
