// Signals a thread each time that it has computed for a while.
//
// Both kinds of alarm ring only while the thread runs its own code, and never in the operating
// system, so no system call is interrupted.

#ifndef PERFSCOPE_PLUGINS_STACKS_ALARM_HPP
#define PERFSCOPE_PLUGINS_STACKS_ALARM_HPP

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <perfscope/backends/cpu/timebase.hpp>

#include "common/main_thread.hpp"

namespace perfscope::stacks {

using detail::Tick;

/// It is ignored by default, so that one that outlives the handler, as through exec, does no harm.
inline constexpr int sample_signal = SIGURG;

class Alarm {
 public:
  /// Cheap to set, but it rings only on the scheduler's ticks.
  void set_timer(Tick period) noexcept {
    stop();
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = sample_signal;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    has_timer_ = syscall(SYS_timer_create, user_time, &event, &timer_) == 0;
    const itimerspec times{as_timespec(period), as_timespec(period_ == 0 ? 1 : period)};
    user_time_before_ = user_time_now();
    period_ = period;
    if (has_timer_) syscall(SYS_timer_settime, timer_, 0, &times, nullptr);
  }

  /// By a perf event, or by a timer where those are forbidden.
  void set(Tick period) noexcept {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.config = PERF_COUNT_SW_TASK_CLOCK;
    wanted.sample_period = period;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    const auto event =
        static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (event < 0) return set_timer(period);
    stop();
    const f_owner_ex owner{F_OWNER_TID, static_cast<pid_t>(syscall(SYS_gettid))};
    // The mapping keeps the event alive, so the program has all its descriptors to itself.
    void* const page = fcntl(event, F_SETOWN_EX, &owner) == 0 &&
                               fcntl(event, F_SETSIG, sample_signal) == 0 &&
                               fcntl(event, F_SETFL, O_ASYNC) == 0
                           ? mmap(nullptr, 1, PROT_READ, MAP_SHARED, event, 0)
                           : MAP_FAILED;
    syscall(SYS_close, event);
    if (page == MAP_FAILED) return set_timer(period);
    event_page_ = page;
    period_ = period;
  }

  void stop() noexcept {
    if (event_page_ != nullptr) munmap(event_page_, 1);
    if (has_timer_) syscall(SYS_timer_delete, timer_);
    event_page_ = nullptr;
    has_timer_ = false;
  }

  [[nodiscard]] bool is_set() const noexcept { return has_timer_ || is_perf_event(); }
  [[nodiscard]] bool is_perf_event() const noexcept { return event_page_ != nullptr; }

  /// False for a signal that is the program's.
  [[nodiscard]] bool has_sent(const siginfo_t& info) const noexcept {
    return info.si_code == POLL_IN || (info.si_code == SI_TIMER && info.si_value.sival_ptr == this);
  }

  /// The computing time that this ring stands for.
  Tick take_time() noexcept {
    if (is_perf_event()) return period_;
    const Tick now = std::max(user_time_now(), user_time_before_);
    return now - std::exchange(user_time_before_, now);
  }

 private:
  /// The calling thread's time outside the operating system.
  static constexpr clockid_t user_time = -3;

  /// That clock counts ticks, and a thread that shares its core can run between them. So it is
  /// scaled to the time that it really ran. getrusage would keep each early error of that for good.
  static Tick user_time_now() noexcept {
    using plugin::CpuClock;
    const auto read = [](CpuClock clock) {
      return static_cast<double>(plugin::cpu_time_of(0, clock));
    };
    const double user = read(CpuClock::user_ticks);
    const double all = read(CpuClock::all_ticks);
    return all > 0 ? static_cast<Tick>(read(CpuClock::exact) * user / all) : 0;
  }

  static timespec as_timespec(Tick time) noexcept {
    return {static_cast<time_t>(time / 1'000'000'000), static_cast<long>(time % 1'000'000'000)};
  }

  void* event_page_ = nullptr;
  int timer_ = 0;
  bool has_timer_ = false;
  Tick period_ = 0;
  Tick user_time_before_ = 0;
};

}  // namespace perfscope::stacks

#endif
