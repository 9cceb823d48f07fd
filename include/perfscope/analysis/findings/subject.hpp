// A region or the whole run, as the rules see it: plain pointers, and times as real nanoseconds.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SUBJECT_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SUBJECT_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/rates.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline double real(Duration time) noexcept { return static_cast<double>(time.count()); }
inline double real(std::uint64_t count) noexcept { return static_cast<double>(count); }

/// 0 where it was not measured.
inline double real(const std::optional<Duration>& time) noexcept { return time ? real(*time) : 0; }

inline double ratio(double part, double whole) noexcept { return whole > 0 ? part / whole : 0; }
inline double lesser(double a, double b) noexcept { return a < b ? a : b; }
inline double greater(double a, double b) noexcept { return a > b ? a : b; }

/// What was not measured is null or 0.
struct Subject {
  const Region* region = nullptr;  // Null for the whole run.
  Subject* parent = nullptr;
  Kind kind = Kind::host;
  bool waits = false;    // For other threads, other ranks or a device.
  bool in_team = false;  // An ancestor has a `team`.
  bool has_annotated_parts = false;

  const Times* times = nullptr;          // The device's if it has any, else the host's.
  const RankSpread* per_rank = nullptr;  // Of `times`.
  const GpuCalls* gpu = nullptr;         // If `times` are the device's.
  const Launch* launch = nullptr;        // The configuration that took longest.
  const Team* team = nullptr;
  const SystemUse* system = nullptr;

  double calls = 0;
  double bytes = 0;
  double wall = 0;             // On the host.
  double time = 0;             // The elapsed time of `times`.
  double elapsed_per_sum = 0;  // Turns a sum over its threads and ranks into elapsed time.
  double launch_time = 0;      // The part of `time` that is `launch`'s.
  double waves = 0;            // Of `launch`.
  double load = 0;             // Of its kernels.
  double own = 0;              // The part of `wall` that its own threads spent in no child.
  double in_children = 0;      // The sum of their wall times, on any thread.
  double calls_of_children = 0;
  double preempted_share = 0;  // Of its time, or else of a watched ancestor's or the run's.

  double explained = 0;  // The stakes that the rule at hand has claimed beneath it.
};

inline double wall_of(const Times& times) noexcept {
  return times.wall ? real(times.wall) : real(times.total);
}

/// Time off the CPU is shared between sleep and preemption as their switches are.
inline double preempted_time(const SystemUse& use) noexcept {
  const double taken = real(use.involuntary_switches);
  return greater(0, real(use.time) - real(use.user_time) - real(use.system_time)) *
         ratio(taken, taken + real(use.voluntary_switches));
}

inline void describe_on_device(const Region& region, Subject& subject) noexcept {
  subject.times = &*region.device;
  subject.gpu = &*region.gpu;
  subject.per_rank = region.device_per_rank ? &*region.device_per_rank : nullptr;
  subject.load = real(subject.gpu->load);
  const double total = real(subject.times->total);
  subject.time = (subject.per_rank != nullptr ? real(subject.per_rank->max) : total) *
                 scale_for_untimed(region);
  for (const Launch& launch : subject.gpu->launches) {
    const double time = subject.time * ratio(real(launch.time), total);
    if (time <= subject.launch_time) continue;
    subject.launch = &launch;
    subject.launch_time = time;
    subject.waves = launch.waves ? *launch.waves : 0;
  }
}

inline void describe(const Region& region, Subject& parent, Subject& subject) noexcept {
  subject.region = &region;
  subject.parent = &parent;
  subject.kind = region.kind;
  subject.waits = region.kind == Kind::wait || region.kind == Kind::mpi;
  subject.in_team = parent.in_team || parent.team != nullptr;
  subject.times = &region.host;
  if (region.per_rank) subject.per_rank = &*region.per_rank;
  if (region.team) subject.team = &*region.team;
  if (region.system) subject.system = &*region.system;
  subject.calls = real(region.calls);
  if (region.bytes) subject.bytes = real(*region.bytes);
  subject.time = subject.wall = wall_of(region.host);
  subject.own = subject.wall * ratio(real(region.host.self), real(region.host.total));
  if (region.gpu && region.device && region.device->calls > 0) describe_on_device(region, subject);
  parent.own = greater(0, parent.own - subject.load);
  subject.elapsed_per_sum = ratio(subject.time, real(subject.times->total));
  subject.preempted_share = subject.system != nullptr
                                ? ratio(preempted_time(*subject.system), real(subject.system->time))
                                : parent.preempted_share;
}

inline void add_child(const Region& child, Subject& parent) noexcept {
  if (child.kind == Kind::section) return;
  parent.in_children += wall_of(child.host);
  parent.calls_of_children += real(child.calls);
  if (child.kind == Kind::host || child.kind == Kind::kernel || child.kind == Kind::transfer)
    parent.has_annotated_parts = true;
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
