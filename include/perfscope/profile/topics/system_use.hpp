// Page faults, context switches and system time. Findings use them, and they have no table.

#ifndef PERFSCOPE_PROFILE_TOPICS_SYSTEM_USE_HPP
#define PERFSCOPE_PROFILE_TOPICS_SYSTEM_USE_HPP

#include <cstdint>
#include <perfscope/profile/topic.hpp>

PERFSCOPE_BEGIN_NAMESPACE

/// What the operating system counted for a region's threads. Only long calls are counted.
struct SystemUse {
  std::uint64_t calls = 0;  ///< How many were counted.
  Duration time{};          ///< The time of those calls.
  Duration user_time{};
  Duration system_time{};
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t voluntary_switches = 0;    ///< The thread slept or waited.
  std::uint64_t involuntary_switches = 0;  ///< Its core was taken from it.
  std::uint64_t peak_growth_bytes = 0;     ///< How far the process's peak memory rose meanwhile.
  /// Ready to run but waiting for a core, as the scheduler measured it. Older profiles lack it.
  std::optional<Duration> preempted;
};

PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_COLD
namespace detail {

template <>
struct Fields<SystemUse> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... use) {
    visit("calls", use.calls..., By{Merge::sum});
    visit("time_ns", use.time..., By{Merge::sum});
    visit("user_time_ns", use.user_time..., By{Merge::sum});
    visit("system_time_ns", use.system_time..., By{Merge::sum});
    visit("minor_faults", use.minor_faults..., By{Merge::sum});
    visit("major_faults", use.major_faults..., By{Merge::sum});
    visit("voluntary_switches", use.voluntary_switches..., By{Merge::sum});
    visit("involuntary_switches", use.involuntary_switches..., By{Merge::sum});
    visit("peak_growth_bytes", use.peak_growth_bytes..., By{Merge::sum});
    visit("preempted_ns", use.preempted..., ByAll{{Merge::sum, Presence::if_set}});
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
