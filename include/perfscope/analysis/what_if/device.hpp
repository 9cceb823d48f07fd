// How long a device's work would take if its parts were faster.

#ifndef PERFSCOPE_ANALYSIS_WHAT_IF_DEVICE_HPP
#define PERFSCOPE_ANALYSIS_WHAT_IF_DEVICE_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::estimating {

using finding::Inquiry;
using finding::ratio;
using finding::real;
using finding::Subject;

/// How many times as fast each part is.
struct DeviceChange {
  double compute = 1;
  double memory = 1;
  double link = 1;
  double launch = 1;
  bool overlaps = false;
  std::vector<double> subjects;  // For each subject, or empty.
};

/// Some calls' time on the device, and the time that the host takes to enqueue them.
struct Lanes {
  double device = 0;
  double host = 0;
};

inline Lanes lanes_after(const DeviceChange& change, const Inquiry& inquiry, const Subject& calls) {
  const bool is_copy = calls.kind == Kind::transfer;
  const bool is_on_link = is_copy && calls.region->direction != Direction::device_to_device;
  // The time of a copy that blocks the host, or of loading a kernel, is no launch latency.
  const bool may_block = is_on_link && real(calls.gpu->pinned_bytes) < calls.bytes &&
                         calls.bytes >= finding::small_copy_bytes * calls.calls;
  const double enqueueing =
      may_block ? 0 : std::max(0.0, calls.own - real(calls.region->host.first));
  const double own = calls.time * ratio(real(calls.times->self), real(calls.times->total));
  const double floor = real(inquiry.device->floor) * calls.calls / inquiry.ranks;
  // Where the host cannot keep a stream busy, the events also time the enqueueing.
  const bool stream_is_idle = enqueueing + floor >= own;
  const double latency = std::min(own, stream_is_idle ? std::max(floor, enqueueing) : floor);

  double work = own - latency;
  if (is_on_link) {
    work /= change.link;
  } else if (is_copy || fills_memory_bus(inquiry, calls)) {
    work /= change.memory;
  } else {
    work *= std::max(1 / change.compute, bandwidth_share(inquiry, calls));
  }
  if (!change.subjects.empty())
    work /= change.subjects[static_cast<std::size_t>(&calls - inquiry.whole_run)];
  return {latency / change.launch + work, enqueueing / change.launch};
}

/// The part of the run during which the busiest device works, or waits for work to be enqueued.
inline double device_time_after(const DeviceChange& change, const Inquiry& inquiry) {
  if (inquiry.device == nullptr) return 0;
  double before[2]{};  // Kernels, then transfers.
  double after[2]{};
  double starved = 0;
  for (const Subject& calls : inquiry.subjects) {
    if (calls.gpu == nullptr) continue;
    const Lanes lanes = lanes_after(change, inquiry, calls);
    const int sort = calls.kind == Kind::transfer ? 1 : 0;
    before[sort] += lanes_after({}, inquiry, calls).device;
    after[sort] += lanes.device;
    starved += std::max(0.0, lanes.host - lanes.device);
  }
  const Device& device = *inquiry.device;
  const double kernels = real(device.busy_with_kernels);
  const double transfers = real(device.busy_with_transfers);
  const double hidden_share = change.overlaps ? 1
                                              : ratio(kernels + transfers - real(device.busy),
                                                      std::min(kernels, transfers));
  const double new_kernels = kernels * ratio(after[0], before[0]);
  const double new_transfers = transfers * ratio(after[1], before[1]);
  const double busy =
      new_kernels + new_transfers - hidden_share * std::min(new_kernels, new_transfers);
  return busy / inquiry.ranks + starved;
}

}  // namespace detail::estimating

PERFSCOPE_END_NAMESPACE

#endif
