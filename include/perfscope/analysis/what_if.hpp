// What a run would take if one resource were faster. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_WHAT_IF_HPP
#define PERFSCOPE_ANALYSIS_WHAT_IF_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/analysis/findings/gpu_kernels.hpp>
#include <perfscope/analysis/findings/gpu_transfers.hpp>
#include <perfscope/analysis/findings/parallel.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/compared_time.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

struct WhatIf {
  double factor = 2;                 ///< How many times as fast each resource becomes; at least 1.
  std::vector<std::string> regions;  ///< Patterns of names, each to be made faster on its own.
  std::optional<double> host_bytes_per_second;  ///< What the memory gives one rank.
};

struct Estimate {
  std::string resource;  ///< Such as "link_bandwidth", or "region".
  std::string pattern;   ///< Of a "region".
  Duration elapsed{};    ///< Of the whole run, after the change.
  std::string assumption;
};

namespace detail::estimating {

using namespace finding;

inline std::size_t index_of(const RegionFacts& facts, const RuleContext& context) noexcept {
  return static_cast<std::size_t>(&facts - context.regions.begin());
}

/// How many times as fast each part is.
struct DeviceChange {
  double compute = 1;
  double memory = 1;
  double link = 1;
  double launch = 1;
  bool overlaps = false;
  std::vector<double> regions;  // One factor for each of `RuleContext::regions`, or none.
};

/// Some calls' time on the device, and the time that the host takes to enqueue them.
struct Lanes {
  double device = 0;
  double host = 0;
};

inline Lanes lanes_after(const DeviceChange& change, const RuleContext& context,
                         const RegionFacts& calls) {
  const bool is_copy = calls.kind == Kind::transfer;
  const bool is_on_link = is_copy && calls.region->direction != Direction::device_to_device;
  // The time of a copy that blocks the host, or of loading a kernel, is not launch latency.
  const bool may_block = is_on_link && as_double(calls.gpu->pinned_bytes) < calls.bytes &&
                         calls.bytes >= small_copy_bytes * calls.calls;
  const double enqueueing =
      may_block ? 0 : std::max(0.0, calls.own - as_double(calls.region->host.first));
  const double own =
      calls.time * ratio(as_double(calls.times->self), as_double(calls.times->total));
  const double floor = as_double(context.device->floor) * calls.calls / context.ranks;
  // Where the host cannot keep a stream busy, the events also time the enqueueing.
  const bool stream_is_idle = enqueueing + floor >= own;
  const double latency = std::min(own, stream_is_idle ? std::max(floor, enqueueing) : floor);

  double work = own - latency;
  if (is_on_link) {
    work /= change.link;
  } else if (is_copy || fills_memory_bus(context, calls)) {
    work /= change.memory;
  } else {
    work *= std::max(1 / change.compute, bandwidth_share(context, calls));
  }
  if (!change.regions.empty()) work /= change.regions[index_of(calls, context)];
  return {latency / change.launch + work, enqueueing / change.launch};
}

/// The part of the run during which the busiest device works, or waits for work to be enqueued.
inline double device_time_after(const DeviceChange& change, const RuleContext& context) {
  if (context.device == nullptr) return 0;
  double before[2]{};  // Kernels, then transfers.
  double after[2]{};
  double starved = 0;
  for (const RegionFacts& calls : context.regions) {
    if (calls.gpu == nullptr) continue;
    const Lanes lanes = lanes_after(change, context, calls);
    const int sort = calls.kind == Kind::transfer ? 1 : 0;
    before[sort] += lanes_after({}, context, calls).device;
    after[sort] += lanes.device;
    starved += std::max(0.0, lanes.host - lanes.device);
  }
  const Device& device = *context.device;
  const double kernels = as_double(device.busy_with_kernels);
  const double transfers = as_double(device.busy_with_transfers);
  const double hidden_share =
      change.overlaps ? 1 : ratio(as_double(device.overlap()), std::min(kernels, transfers));
  const double new_kernels = kernels * ratio(after[0], before[0]);
  const double new_transfers = transfers * ratio(after[1], before[1]);
  const double busy =
      new_kernels + new_transfers - hidden_share * std::min(new_kernels, new_transfers);
  return busy / context.device_ranks + starved;
}

/// Device work that shows only as the host's time waiting for it, as under the Kokkos plugin.
struct Awaited {
  double kernels = 0;  // That a plugin waited for.
  double link = 0;
  double device_copies = 0;
  double anything = 0;           // In fences, and in copies that may also wait for earlier kernels.
  bool has_unseen_work = false;  // Some work was launched and never timed.
  std::vector<bool> covers;  // For each of `RuleContext::regions`: is its own time in one of these?
};

using Part = double Awaited::*;

/// The sum that a fenced kernel or a blocking copy belongs in. Null for any other region.
inline Part part_for_device_work(const Region& region, bool has_unfenced_kernels) {
  if (is_fenced(region)) return &Awaited::kernels;
  if (region.kind != Kind::transfer || region.gpu || is_only_launched(region) ||
      region.direction.value_or(Direction::host_to_host) == Direction::host_to_host)
    return nullptr;
  if (has_unfenced_kernels) return &Awaited::anything;
  return region.direction == Direction::device_to_device ? &Awaited::device_copies : &Awaited::link;
}

inline Awaited awaited_time(const RuleContext& context) {
  Awaited awaited;
  bool has_unfenced_kernels = false;
  for (const Region& region : context.profile.regions) {
    if (is_only_launched(region)) awaited.has_unseen_work = true;
    if (region.kind == Kind::kernel && (region.gpu || is_only_launched(region)))
      has_unfenced_kernels = true;
  }
  // A fence inside a kernel or a copy is part of it.
  std::vector<Part> around(context.regions.size());
  awaited.covers.resize(around.size());
  for (std::size_t i = 1; i < around.size(); ++i) {
    const RegionFacts& facts = context.regions[i];
    Part part = part_for_device_work(*facts.region, has_unfenced_kernels);
    if (part == nullptr) part = around[index_of(*facts.parent, context)];
    around[i] = part;
    if (part == nullptr && facts.kind == Kind::wait) part = &Awaited::anything;
    if (part == nullptr) continue;
    awaited.*part += facts.own;
    awaited.covers[i] = true;
  }
  return awaited;
}

/// The parts of a run that the host's cores and its memory decide.
struct HostTime {
  double computing = 0;
  double streaming = 0;
  double unknown = 0;  // Nothing says which of the two it is.
};

/// Where a region's own time belongs, going by its declared bytes and the memory's bandwidth.
inline double HostTime::*limit_of(const RegionFacts& facts, double bytes_per_second) {
  if (facts.gpu != nullptr || facts.bytes <= 0 || bytes_per_second <= 0) return &HostTime::unknown;
  const double share = ratio(1e9 * facts.bytes, bytes_per_second * facts.wall);
  if (share < 0.2) return &HostTime::computing;
  const bool runs_from_cache = share > 1.5;
  return share >= saturated_share && !runs_from_cache ? &HostTime::streaming : &HostTime::unknown;
}

inline HostTime split_host_time(const RuleContext& context, const Awaited& awaited,
                                std::optional<double> bytes_per_second) {
  // A fence may be how the host waits for the work that events timed.
  double waiting = std::max(device_time_after({}, context), awaited.anything) + awaited.kernels +
                   awaited.link + awaited.device_copies;
  double off_the_program = 0;  // Asleep, preempted or in the operating system.
  HostTime time;
  std::vector<double HostTime::*> limits;
  for (const RegionFacts& facts : context.regions) {
    // Bytes that a region declares are also moved by what is beneath it, such as a parallel loop.
    const bool inherits =
        facts.bytes <= 0 && facts.gpu == nullptr && !facts.waits && facts.parent != nullptr;
    limits.push_back(inherits ? limits[index_of(*facts.parent, context)]
                              : limit_of(facts, bytes_per_second.value_or(0) * context.ranks));
    if (facts.kind == Kind::mpi) {
      // Waiting for a late rank shrinks with that rank's work.
      waiting += facts.per_rank != nullptr ? as_double(facts.per_rank->min_self) : facts.own;
    } else if (!awaited.covers[index_of(facts, context)]) {
      time.*limits.back() += facts.own;
    }
    if (facts.system != nullptr && facts.parent->system == nullptr) {
      off_the_program += (as_double(facts.system->time) - as_double(facts.system->user_time)) *
                         facts.elapsed_per_sum;
    }
  }
  // Waiting may be done asleep, so the two do not add up.
  const double measuring = as_double(context.profile.overhead);
  const double working =
      std::max(0.0, context.run - std::max(waiting, off_the_program) - measuring);
  time.streaming = std::min(time.streaming, working);
  time.computing = std::min(time.computing, working - time.streaming);
  time.unknown = working - time.streaming - time.computing;
  return time;
}

inline double gain_on_device(const DeviceChange& change, const RuleContext& context) {
  return device_time_after({}, context) - device_time_after(change, context);
}

inline double gain_of(RuleContext::Examine rule, RuleContext& context) {
  Candidate candidate;
  context.apply(rule, candidate);
  return std::max(candidate.gain_ns - candidate.unknown_ns, 0.0);
}

/// A match inside another is already part of that one's time.
inline double gain_in_regions(const std::string& pattern, double factor,
                              const RuleContext& context) {
  DeviceChange change;
  change.regions.assign(context.regions.size(), 1);
  std::vector<bool> covered(context.regions.size());
  double on_host = 0;
  for (std::size_t i = 1; i < context.regions.size(); ++i) {
    const RegionFacts& facts = context.regions[i];
    const bool inside = covered[index_of(*facts.parent, context)];
    covered[i] = inside || matches(pattern, facts.region->name);
    if (!covered[i]) continue;
    if (facts.gpu != nullptr) change.regions[i] = factor;
    if (facts.gpu == nullptr && !inside) on_host += facts.wall * facts.program_share;
  }
  // A region's time may or may not include waiting for the device's work beneath it.
  return std::max(std::min(on_host, context.run) * (1 - 1 / factor),
                  gain_on_device(change, context));
}

}  // namespace detail::estimating

/// Varies one resource at a time. The shortest run comes first, and its resource is the bottleneck.
/// A device's resources are left out if there is none.
[[nodiscard]] inline std::vector<Estimate> what_if(const Profile& profile,
                                                   const WhatIf& question = {}) {
  using namespace detail::estimating;
  RuleContext context(profile, 0);
  std::vector<Estimate> estimates;
  const auto add = [&](const char* resource, double gain, const char* assumption,
                       const std::string& pattern = {}) {
    const Duration elapsed = detail::as_duration(context.run - std::max(0.0, gain));
    const auto place = std::find_if(estimates.begin(), estimates.end(),
                                    [&](const Estimate& other) { return other.elapsed > elapsed; });
    estimates.insert(place, {resource, pattern, elapsed, assumption});
  };
  const auto on_device = [&](double DeviceChange::*part) {
    DeviceChange change;
    change.*part = question.factor;
    return gain_on_device(change, context);
  };

  const double saved_share = 1 - 1 / question.factor;
  const Awaited awaited = awaited_time(context);
  const HostTime host = split_host_time(context, awaited, question.host_bytes_per_second);
  add("host_speed", host.unknown * saved_share,
      "Both the cores and the memory get faster. Which of them limits this time is not known: that "
      "takes declared bytes, and the machine's bandwidth.");
  if (question.host_bytes_per_second) {
    add("host_compute_rate", host.computing * saved_share,
        "The cores limit a region whose declared bytes stay under 20% of the memory's bandwidth.");
    add("host_memory_bandwidth", host.streaming * saved_share,
        "Memory limits a region whose declared bytes are 60% to 150% of its bandwidth.");
  }
  if (context.device != nullptr || awaited.kernels + awaited.link + awaited.device_copies > 0) {
    add("device_compute_rate", on_device(&DeviceChange::compute) + awaited.kernels * saved_share,
        "Arithmetic limits each kernel that memory does not, and the host waits for the device.");
    add("device_memory_bandwidth",
        on_device(&DeviceChange::memory) + awaited.device_copies * saved_share,
        "Memory limits a kernel whose declared bytes reach 60% of the nominal bandwidth.");
    add("link_bandwidth", on_device(&DeviceChange::link) + awaited.link * saved_share,
        "Copies to and from the host follow the link, and overlap kernels as much as they do now.");
  }
  if (awaited.has_unseen_work) {
    add("device_speed", std::min(awaited.anything, context.run) * saved_share,
        "Fences and copies wait for work that was launched but not timed, all of which gets "
        "faster.");
  }
  if (context.device != nullptr) {
    add("launch_latency", on_device(&DeviceChange::launch),
        "A call's latency is its time to enqueue, and on the device what an empty pair of events "
        "reads.");
    DeviceChange overlapped;
    overlapped.overlaps = true;
    add("overlapped_copies", gain_on_device(overlapped, context),
        "The work splits into so many batches that the longer of kernels and copies hides the "
        "other.");
  }
  add("perfect_balance", gain_of(&thread_imbalance, context) + gain_of(&rank_imbalance, context),
      "Threads and ranks wait for the slowest in each step, and moving work costs nothing.");
  for (const std::string& pattern : question.regions) {
    add("region", gain_in_regions(pattern, question.factor, context),
        "The rest of the run waits for the region, and is unchanged.", pattern);
  }
  return estimates;
}

PERFSCOPE_END_NAMESPACE

#include <perfscope/detail/base/restore_macros.inc>

#endif
