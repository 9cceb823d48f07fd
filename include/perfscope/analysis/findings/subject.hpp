// A region as the rules see it: plain pointers, and times as real nanoseconds.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SUBJECT_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SUBJECT_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::finding {

PERFSCOPE_COLD double real(Duration time) noexcept { return static_cast<double>(time.count()); }
PERFSCOPE_COLD double real(std::uint64_t count) noexcept { return static_cast<double>(count); }

/// 0 where it was not measured.
PERFSCOPE_COLD double real(const std::optional<Duration>& time) noexcept {
  return time ? real(*time) : 0;
}

PERFSCOPE_COLD double ratio(double part, double whole) noexcept {
  return whole > 0 ? part / whole : 0;
}
PERFSCOPE_COLD double lesser(double a, double b) noexcept { return a < b ? a : b; }
PERFSCOPE_COLD double greater(double a, double b) noexcept { return a > b ? a : b; }

struct Subject {
  const Region* region = nullptr;
  Subject* parent = nullptr;
  const Times* times = nullptr;    // The device's if it has any, else the host's.
  const GpuCalls* gpu = nullptr;   // If any call was timed on a device.
  const Launch* launch = nullptr;  // The configuration that took longest.
  const Team* team = nullptr;
  const SystemUse* system = nullptr;
  bool waits = false;  // For other threads, ranks or a device.

  double calls = 0;
  double bytes = 0;
  double wall = 0;             // On the host.
  double time = 0;             // The elapsed time of `times`.
  double elapsed_per_sum = 0;  // Turns a sum over its threads and ranks into elapsed time.

  double explained = 0;  // The stakes that the rule at hand has claimed beneath it.
};

PERFSCOPE_COLD const Launch* longest_launch(const GpuCalls& gpu) noexcept {
  const Launch* longest = nullptr;
  for (const Launch& launch : gpu.launches) {
    if (longest == nullptr || real(launch.time) > real(longest->time)) longest = &launch;
  }
  return longest;
}

PERFSCOPE_COLD void describe(const Region& region, Subject& subject) noexcept {
  subject.region = &region;
  subject.times = &region.host;
  if (region.team) subject.team = &*region.team;
  if (region.system) subject.system = &*region.system;
  subject.waits = region.kind == Kind::wait || region.kind == Kind::mpi;
  subject.calls = real(region.calls);
  if (region.bytes) subject.bytes = real(*region.bytes);
  subject.time = subject.wall = region.host.wall ? real(region.host.wall) : real(region.host.total);
  if (region.gpu && region.device && region.device->calls > 0) {
    subject.times = &*region.device;
    subject.gpu = &*region.gpu;
    subject.launch = longest_launch(*subject.gpu);
    subject.time =
        real(region.device_per_rank ? region.device_per_rank->max : subject.times->total) *
        greater(1, ratio(subject.calls, real(subject.times->calls)));
  }
  subject.elapsed_per_sum = ratio(subject.time, real(subject.times->total));
}

}  // namespace detail::finding
PERFSCOPE_END_NAMESPACE

#endif
