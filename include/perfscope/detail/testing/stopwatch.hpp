// Wall time, less the time for which other work kept this thread off the CPU. Sleeps, lock
// waits and I/O all count. Without Linux's scheduler statistics it is plain wall time.

#ifndef PERFSCOPE_DETAIL_TESTING_STOPWATCH_HPP
#define PERFSCOPE_DETAIL_TESTING_STOPWATCH_HPP

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>
#include <thread>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline Time steady_time() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

inline Time cpu_time(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

inline Time cpu_time_of_other_threads() noexcept {
  const Time in_this_thread = cpu_time(CLOCK_THREAD_CPUTIME_ID);
  return cpu_time(CLOCK_PROCESS_CPUTIME_ID) - in_this_thread;
}

/// Whose use of the CPU is no part of the work that is timed.
enum class Bystanders : std::uint8_t { none, other_programs, other_programs_and_threads };

/// Sleeps to find out: threads that stay busy meanwhile are not working for this one.
inline Bystanders find_bystanders() {
  constexpr std::chrono::milliseconds nap(10);
  for (int naps = 0; naps < 3; ++naps) {  // A pool's workers spin a while before they sleep.
    const Time before = cpu_time_of_other_threads();
    std::this_thread::sleep_for(nap);
    if (cpu_time_of_other_threads() - before < nap / 10) return Bystanders::other_programs;
  }
  return Bystanders::other_programs_and_threads;
}

/// For use on the thread that made it.
class Stopwatch {
 public:
  explicit Stopwatch(Bystanders bystanders) noexcept : bystanders_(bystanders) {
    if (bystanders != Bystanders::none)
      statistics_ = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (statistics_ >= 0) ::close(statistics_);
  }

  template <class Work>
  [[nodiscard]] Time time(Work work) const {
    const State before = state();
    const auto start = std::chrono::steady_clock::now();
    work();
    const Time wall = std::chrono::steady_clock::now() - start;
    const State after = state();

    // A wait that the work's own threads may have caused is part of what the work costs.
    const Time own = std::max(after.in_workers - before.in_workers, Time{});
    const Time foreign = after.queued - before.queued - own;
    // The wait may fall just outside `wall`, so it is subtracted from the span between the states.
    return std::clamp(after.now - before.now - foreign, Time{}, wall);
  }

 private:
  struct State {
    Time now;
    Time queued;      ///< Ready to run, with no CPU to run on.
    Time in_workers;  ///< CPU time.
  };

  [[nodiscard]] State state() const noexcept {
    if (statistics_ < 0) return {steady_time(), {}, {}};
    for (;;) {
      const Time queued = time_queued();
      const Time in_workers =
          bystanders_ == Bystanders::other_programs ? cpu_time_of_other_threads() : Time{};
      const Time now = steady_time();
      if (time_queued() == queued) return {now, queued, in_workers};
    }
  }

  [[nodiscard]] Time time_queued() const noexcept {
    char line[64];
    const ssize_t size = ::pread(statistics_, line, sizeof line, 0);
    std::string_view fields(line, size > 0 ? static_cast<std::size_t>(size) : 0);
    take_item(fields, ' ');
    return Time(parse_count(take_item(fields, ' ')).value_or(0));
  }

  Bystanders bystanders_;
  int statistics_ = -1;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
