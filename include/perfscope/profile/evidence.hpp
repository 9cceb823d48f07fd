// The parts of a profile that say why a region took its time.

#ifndef PERFSCOPE_PROFILE_EVIDENCE_HPP
#define PERFSCOPE_PROFILE_EVIDENCE_HPP

#include <cstdint>
#include <perfscope/profile/times.hpp>
#include <perfscope/support/macros.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// How the threads of an OpenMP construct spent its calls. Times are summed over the calls.
struct Team {
  std::uint64_t threads = 0;  ///< The most that a call had.
  Duration busy{};            ///< Summed over threads.
  Duration waiting{};         ///< In barriers and for tasks, summed over threads.
  Duration imbalance{};       ///< The busiest thread's time less the mean: what balance would gain.
  Duration least_busy{};      ///< Of any one thread number.
  Duration most_busy{};
};

/// What the operating system counted for a region's threads. Only long calls are watched.
struct SystemUse {
  std::uint64_t calls = 0;  ///< Those that were watched.
  Duration time{};          ///< What they took.
  Duration user_time{};
  Duration system_time{};
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t voluntary_switches = 0;    ///< The thread slept or waited.
  std::uint64_t involuntary_switches = 0;  ///< Its core was taken from it.
  std::uint64_t peak_growth_bytes = 0;     ///< How far the process's peak memory rose meanwhile.
};

/// A region's time along the main loop, which PERFSCOPE_ITERATION marks.
struct Trend {
  std::uint64_t steps_per_point = 1;
  std::vector<Duration> points;  ///< Its total time in each run of that many steps.
};

PERFSCOPE_END_NAMESPACE

#endif
