// Wall time, less the time for which other programs kept this thread off the CPU. Sleeps, lock
// waits and I/O all count. It is plain wall time once another thread of the process has been busy.

#ifndef PERFSCOPE_DETAIL_TESTING_STOPWATCH_HPP
#define PERFSCOPE_DETAIL_TESTING_STOPWATCH_HPP

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/testing/check.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

inline Time steady_time() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

inline Time cpu_time(clockid_t clock) noexcept { return Time(nanoseconds_on(clock)); }

inline Time cpu_time_of_other_threads() noexcept {
  const Time in_this_thread = cpu_time(CLOCK_THREAD_CPUTIME_ID);
  return cpu_time(CLOCK_PROCESS_CPUTIME_ID) - in_this_thread;
}

/// For use on the thread that made it.
class Stopwatch {
 public:
  explicit Stopwatch(bool corrects) noexcept : corrects_(corrects) {
    if (corrects) statistics_ = ::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (statistics_ >= 0) ::close(statistics_);
  }

  template <class Work>
  [[nodiscard]] Time time(Work work) {
    const State before = state();
    const auto start = std::chrono::steady_clock::now();
    work();
    const Time wall = std::chrono::steady_clock::now() - start;
    const State after = state();

    // Only this thread's wait is known, and its own team may have caused that. Correcting some work
    // and not the rest would favour it, so from here on nothing is corrected.
    constexpr std::chrono::microseconds jitter(20);
    if (after.in_other_threads - before.in_other_threads > wall / 50 + jitter) corrects_ = false;
    if (!corrects_) return wall;
    // The wait may fall just outside `wall`, so it is subtracted from the span between the states.
    return std::clamp(after.now - before.now - (after.queued - before.queued), Time{}, wall);
  }

 private:
  struct State {
    Time now;
    Time queued;            ///< Ready to run, with no CPU to run on.
    Time in_other_threads;  ///< CPU time.
  };

  [[nodiscard]] State state() const noexcept {
    if (!corrects_ || statistics_ < 0) return {steady_time(), Time::zero(), Time::zero()};
    for (;;) {
      const Time queued = time_queued();
      const Time in_other_threads = cpu_time_of_other_threads();
      const Time now = steady_time();
      if (time_queued() == queued) return {now, queued, in_other_threads};
    }
  }

  [[nodiscard]] Time time_queued() const noexcept {
    char line[64];
    const ssize_t size = ::pread(statistics_, line, sizeof line, 0);
    std::string_view fields(line, size > 0 ? static_cast<std::size_t>(size) : 0);
    take_item(fields, ' ');
    return Time(parse_count(take_item(fields, ' ')).value_or(0));
  }

  bool corrects_;
  int statistics_ = -1;
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
