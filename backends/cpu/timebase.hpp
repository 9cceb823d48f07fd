// Chooses the clock, and turns its ticks into nanoseconds.
#ifndef PERFSCOPE_BACKENDS_CPU_TIMEBASE_HPP
#define PERFSCOPE_BACKENDS_CPU_TIMEBASE_HPP

#include <ctime>
#include <perfscope/backends/cpu/clock.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/profile/profile.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

inline Tick nanoseconds_on(clockid_t clock) noexcept {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<Tick>(now.tv_sec) * 1'000'000'000U + static_cast<Tick>(now.tv_nsec);
}

inline Tick monotonic_nanoseconds() noexcept { return nanoseconds_on(CLOCK_MONOTONIC); }

/// Linux lists the TSC as a clock source only while it finds it steady and in step across cores.
PERFSCOPE_OUT_OF_LINE inline bool cycle_counter_is_trusted() noexcept {
#if defined(__x86_64__)
  const FileStart sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
  return sources.text().find("tsc ") != std::string_view::npos;
#elif defined(__aarch64__)
  return true;
#else
  return false;
#endif
}

struct TickRate {
  double nanoseconds_per_tick = 1;

  [[nodiscard]] Duration operator()(double ticks) const noexcept {
    return Duration(__builtin_llround(ticks * nanoseconds_per_tick));
  }
  [[nodiscard]] Duration operator()(Tick ticks) const noexcept {
    return (*this)(static_cast<double>(ticks));
  }
};

/// The cycle counter is calibrated against the monotonic clock over the whole run, so start-up
/// does not wait. Any other clock counts nanoseconds.
class Timebase {
 public:
  explicit Timebase(Clock source) noexcept : clock_(source) {
    if (clock_ == nullptr) origin_ = read_both();
  }

  static Timebase best() noexcept {
    return Timebase(cycle_counter_is_trusted() ? nullptr : &monotonic_nanoseconds);
  }

  [[nodiscard]] Clock clock() const noexcept { return clock_; }
  [[nodiscard]] Tick now() const noexcept {
    return clock_ != nullptr ? clock_() : read_cycle_counter();
  }

  [[nodiscard]] TickRate rate() const noexcept {
    if (clock_ != nullptr) return {};
    const Instant latest = read_both();
    if (latest.ticks <= origin_.ticks) return {};
    return {static_cast<double>(latest.nanoseconds - origin_.nanoseconds) /
            static_cast<double>(latest.ticks - origin_.ticks)};
  }

  /// In ticks. The least of a few tries, since an interrupt can fall in one. Not cold, so that it
  /// is compiled as the hot path is.
  [[nodiscard]] PERFSCOPE_OUT_OF_LINE double cost_of_reading() const noexcept {
    constexpr int readings = 64;  // Some counters advance only every few readings.
    Tick least = ~Tick{0};
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Tick start = now();
      Tick end = start;
      for (int i = 0; i < readings; ++i) end = now();
      if (end - start < least) least = end - start;
    }
    return static_cast<double>(least) / readings;
  }

 private:
  struct Instant {
    Tick ticks = 0;
    Tick nanoseconds = 0;
  };

  /// Keeps the tightest of a few tries, since an interrupt can fall between the two clocks.
  PERFSCOPE_OUT_OF_LINE static Instant read_both() noexcept {
    Instant best;
    Tick tightest = ~Tick{0};
    for (int attempt = 0; attempt < 5; ++attempt) {
      const Tick before = read_cycle_counter();
      const Tick nanoseconds = monotonic_nanoseconds();
      const Tick width = read_cycle_counter() - before;
      if (width < tightest) {
        tightest = width;
        best = {before + width / 2, nanoseconds};
      }
    }
    return best;
  }

  Clock clock_;
  Instant origin_;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
