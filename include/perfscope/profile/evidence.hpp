// The parts of a profile that say why a region took its time.

#ifndef PERFSCOPE_PROFILE_EVIDENCE_HPP
#define PERFSCOPE_PROFILE_EVIDENCE_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/times.hpp>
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

/// What PERFSCOPE_VALUES found in a transfer's copies. A copy counts under one cause at most.
struct Waste {
  using Cause = std::uint64_t Waste::*;  ///< The count that a wasted copy goes into.

  [[nodiscard]] std::uint64_t bytes() const noexcept {
    return resent_bytes + duplicate_bytes + returned_bytes + constant_bytes;
  }

  void add_counts(const Waste& other) noexcept {
    inspected_bytes += other.inspected_bytes;
    resent_bytes += other.resent_bytes;
    duplicate_bytes += other.duplicate_bytes;
    returned_bytes += other.returned_bytes;
    constant_bytes += other.constant_bytes;
  }

  std::uint64_t inspected_bytes = 0;
  std::uint64_t resent_bytes = 0;     ///< The last copy to or from their target held the same.
  std::uint64_t duplicate_bytes = 0;  ///< The same had been sent to another place.
  std::uint64_t returned_bytes = 0;   ///< They came back just as they were sent.
  std::uint64_t constant_bytes = 0;   ///< All one byte, which a memset would make.
  std::optional<Duration> time;       ///< An estimate: their share of the region's time.
};

PERFSCOPE_END_NAMESPACE

#endif
