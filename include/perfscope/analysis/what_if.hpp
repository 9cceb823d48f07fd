// What a run would take if one resource were faster. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_WHAT_IF_HPP
#define PERFSCOPE_ANALYSIS_WHAT_IF_HPP

#include <algorithm>
#include <cstddef>
#include <optional>
#include <perfscope/analysis/findings/rank_imbalance.hpp>
#include <perfscope/analysis/findings/thread_imbalance.hpp>
#include <perfscope/analysis/what_if/awaited.hpp>
#include <perfscope/analysis/what_if/device.hpp>
#include <perfscope/analysis/what_if/host.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

struct WhatIf {
  double factor = 2;                 ///< How many times as fast each resource becomes; at least 1.
  std::vector<std::string> regions;  ///< Patterns of names, each to be made faster on its own.
  std::optional<double> host_bytes_per_second;  ///< For one rank; by default, 10 GB/s a thread.
};

struct Estimate {
  std::string resource;  ///< Such as "link_bandwidth", or "region".
  std::string pattern;   ///< Of a "region".
  Duration elapsed{};    ///< Of the whole run, after the change.
  std::string assumption;
};

namespace detail::estimating {

inline double gain_on_device(const DeviceChange& change, const Inquiry& inquiry) {
  return device_time_after({}, inquiry) - device_time_after(change, inquiry);
}

/// A match inside another is already part of that one's time.
inline double gain_in_regions(const std::string& pattern, double factor, const Inquiry& inquiry) {
  DeviceChange change;
  change.subjects.assign(inquiry.subjects.size(), 1);
  std::vector<bool> covered(inquiry.subjects.size());
  double on_host = 0;
  for (std::size_t i = 1; i < inquiry.subjects.size(); ++i) {
    const Subject& subject = inquiry.subjects[i];
    const bool inside = covered[static_cast<std::size_t>(subject.parent - inquiry.whole_run)];
    covered[i] = inside || matches(pattern, subject.region->name);
    if (!covered[i]) continue;
    if (subject.gpu != nullptr) change.subjects[i] = factor;
    if (subject.gpu == nullptr && !inside) on_host += subject.wall;
  }
  // A region's time may or may not include waiting for the device's work beneath it.
  return std::max(std::min(on_host, inquiry.run) * (1 - 1 / factor),
                  gain_on_device(change, inquiry));
}

}  // namespace detail::estimating

/// Varies one resource at a time. The shortest run comes first, and its resource is the bottleneck.
/// A device's resources are left out if there is none.
[[nodiscard]] inline std::vector<Estimate> what_if(const Profile& profile,
                                                   const WhatIf& question = {}) {
  using namespace detail::estimating;
  Inquiry inquiry(profile, 0);
  std::vector<Estimate> estimates;
  const auto add = [&](const char* resource, double gain, const char* assumption,
                       const std::string& pattern = {}) {
    const Duration elapsed = detail::finding::as_duration(inquiry.run - std::max(0.0, gain));
    const auto place = std::find_if(estimates.begin(), estimates.end(),
                                    [&](const Estimate& other) { return other.elapsed > elapsed; });
    estimates.insert(place, {resource, pattern, elapsed, assumption});
  };
  const auto on_device = [&](double DeviceChange::*part) {
    DeviceChange change;
    change.*part = question.factor;
    return gain_on_device(change, inquiry);
  };

  const double saved_share = 1 - 1 / question.factor;
  const Awaited awaited = awaited_time(inquiry);
  const HostTime host = split_host_time(inquiry, awaited, question.host_bytes_per_second);
  add("host_compute_rate", host.computing * saved_share,
      "Host time is computing, unless it is known to be waiting, the operating system's, or "
      "limited by memory.");
  add("host_memory_bandwidth", host.streaming * saved_share,
      question.host_bytes_per_second
          ? "Memory limits a region whose declared bytes reach 60% of the given bandwidth."
          : "Memory limits a region whose declared bytes reach 60% of 10 GB/s for each thread.");
  if (inquiry.device != nullptr || awaited.kernels + awaited.link + awaited.device_copies > 0) {
    add("device_compute_rate", on_device(&DeviceChange::compute) + awaited.kernels * saved_share,
        "Arithmetic limits each kernel that memory does not, and the host waits for the device.");
    add("device_memory_bandwidth",
        on_device(&DeviceChange::memory) + awaited.device_copies * saved_share,
        "Memory limits a kernel whose declared bytes reach 60% of the nominal bandwidth.");
    add("link_bandwidth", on_device(&DeviceChange::link) + awaited.link * saved_share,
        "Copies to and from the host follow the link, and overlap kernels as much as they do now.");
  }
  if (awaited.has_unseen_work) {
    add("device_speed", std::min(awaited.anything, inquiry.run) * saved_share,
        "Fences and copies wait for work that was launched but not timed, all of which gets "
        "faster.");
  }
  if (inquiry.device != nullptr) {
    add("launch_latency", on_device(&DeviceChange::launch),
        "A call's latency is its time to enqueue, and on the device what an empty pair of events "
        "reads.");
    DeviceChange overlapped;
    overlapped.overlaps = true;
    add("overlapped_copies", gain_on_device(overlapped, inquiry),
        "The work splits into so many batches that the longer of kernels and copies hides the "
        "other.");
  }
  const double of_threads = inquiry.apply(&detail::finding::thread_imbalance).stake;
  add("perfect_balance", of_threads + inquiry.apply(&detail::finding::rank_imbalance).stake,
      "Threads and ranks wait for the slowest in each region, and moving work costs nothing.");
  for (const std::string& pattern : question.regions) {
    add("region", gain_in_regions(pattern, question.factor, inquiry),
        "The rest of the run waits for the region, and is unchanged.", pattern);
  }
  return estimates;
}

PERFSCOPE_END_NAMESPACE

#endif
