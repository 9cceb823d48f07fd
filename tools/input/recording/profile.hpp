// Makes a profile of a recording. Its devices' work is counted as that of timed scopes is.

#ifndef PERFSCOPE_TOOLS_INPUT_RECORDING_PROFILE_HPP
#define PERFSCOPE_TOOLS_INPUT_RECORDING_PROFILE_HPP

#include <algorithm>
#include <map>
#include <perfscope/analysis/tree.hpp>
#include <utility>
#include <vector>

#include "call_tree.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

class ProfileOfRecording {
 public:
  explicit ProfileOfRecording(Recording recording) : recording_(std::move(recording)) {
    const auto by_start = [](const auto& a, const auto& b) {
      return starts_before(a.span, b.span);
    };
    std::stable_sort(recording_.calls.begin(), recording_.calls.end(), by_start);
    std::stable_sort(recording_.work.begin(), recording_.work.end(), by_start);
  }

  Profile make() && {
    build_tree();
    for (std::size_t i = 0; i < places_.size(); ++i) count(recording_.work[i], places_[i].region);
    Profile profile;
    describe_devices(profile);
    add_idle_times();
    add_run_times(profile);
    profile.regions = std::move(tree_.regions);
    analysis::rearrange(profile.regions, analysis::all_ids(profile.regions));
    return profile;
  }

 private:
  /// Where a piece of work came from.
  struct Place {
    std::size_t region = 0;
    const HostCall* launch = nullptr;
  };

  /// A call that launches one piece of work is that work's region. One that launches a graph has
  /// the pieces beneath it.
  void build_tree() {
    const std::vector<DeviceWork>& work = recording_.work;
    std::map<std::uint64_t, std::vector<std::size_t>> launched;
    for (std::size_t i = 0; i < work.size(); ++i) {
      if (work[i].correlation != 0) launched[work[i].correlation].push_back(i);
    }
    places_.resize(work.size());
    for (const HostCall& call : recording_.calls) {
      const CallTree::Id parent = tree_.parent_of(call, recording_.main_thread);
      const auto found = launched.extract(call.correlation);
      const std::vector<std::size_t> own = found ? found.mapped() : std::vector<std::size_t>();
      const std::size_t region = own.size() == 1
                                     ? tree_.child(parent, work[own[0]].name, work[own[0]].type)
                                     : tree_.child(parent, call.name, call.kind);
      tree_.open(region, call);
      for (const std::size_t i : own)
        places_[i] = {own.size() == 1 ? region : add_beneath(region, work[i]), &call};
    }
    for (std::size_t i = 0; i < work.size(); ++i) {
      if (places_[i].launch == nullptr)
        places_[i].region = add_beneath(tree_.child({}, "(launch not recorded)", {}), work[i]);
    }
    tree_.finish();
  }

  std::size_t add_beneath(std::size_t parent, const DeviceWork& work) {
    const std::size_t region = tree_.child(parent, work.name, work.type);
    tree_.count(region, {}, 0);
    return region;
  }

  void count(const DeviceWork& work, std::size_t region) {
    DeviceStats& stats = stats_[{region, work.device}];
    stats.device = &devices_.at(work.device);
    stats.type = work.type;
    stats.device->count(TracedDevices::record_of(work.span, work.bytes.value_or(0), stats,
                                                 TracedDevices::note(work, stats)));
    std::optional<std::uint64_t>& bytes = tree_.regions[region].bytes;
    if (work.bytes) bytes = bytes.value_or(0) + *work.bytes;
  }

  void describe_devices(Profile& profile) {
    for (const auto& [key, stats] : stats_) {
      if (const auto facts = recording_.devices.find(key.second); facts != recording_.devices.end())
        stats.device->facts = facts->second;
    }
    devices_.describe_all(recording_.runtime, profile);
    for (auto each = stats_.begin(); each != stats_.end();) {
      const std::size_t region = each->first.first;
      DeviceTimesBuilder times(tree_.regions[region]);
      for (; each != stats_.end() && each->first.first == region; ++each) times.add(each->second);
      times.finish();
    }
  }

  /// A gap in the busiest device's work goes to what the thread that ends it was doing meanwhile.
  /// What follows that thread's launch goes to the launched work, which was queued but not yet run.
  void add_idle_times() {
    const DeviceActivity* const busiest = devices_.busiest();
    idle_.resize(tree_.regions.size());
    std::optional<std::int64_t> busy_until;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const DeviceWork& work = recording_.work[i];
      if (work.device != busiest->index) continue;
      const Span gap{busy_until.value_or(work.span.begin), work.span.begin};
      busy_until = std::max(gap.begin, work.span.end);
      const HostCall* const launch = places_[i].launch;
      if (gap.length() <= 0) continue;
      const std::int64_t queued =
          launch != nullptr ? std::clamp(launch->span.end, gap.begin, gap.end) : gap.begin;
      idle_[places_[i].region].queued += static_cast<std::uint64_t>(gap.end - queued);
      if (launch == nullptr) continue;
      for (const Span rest : share_out({gap.begin, queued}, launch->thread))
        share_out(rest, recording_.main_thread);
    }
    add_idle_metrics(tree_.regions, idle_);
  }

  /// Returns the parts during which the thread was in no region.
  std::vector<Span> share_out(Span gap, std::uint64_t thread) {
    const std::vector<CallTree::Stay>& stays = tree_.stays[thread];
    std::vector<Span> rest;
    for (auto stay = std::partition_point(stays.begin(), stays.end(),
                                          [gap](auto& each) { return each.span.end <= gap.begin; });
         stay != stays.end() && stay->span.begin < gap.end; ++stay) {
      const Span part{std::max(stay->span.begin, gap.begin), std::min(stay->span.end, gap.end)};
      if (part.begin > gap.begin) rest.push_back({gap.begin, part.begin});
      idle_[stay->region].self += static_cast<std::uint64_t>(part.length());
      gap.begin = part.end;
    }
    if (gap.length() > 0) rest.push_back(gap);
    return rest;
  }

  void add_run_times(Profile& profile) const {
    std::vector<Span> spans;
    spans.reserve(recording_.calls.size());
    for (const HostCall& call : recording_.calls) spans.push_back(call.span);
    spans = union_of(std::move(spans));
    const Duration in_regions = length_of(spans);
    for (const DeviceWork& work : recording_.work) spans.push_back(work.span);
    spans = union_of(std::move(spans));
    if (spans.empty()) return;
    profile.elapsed = Duration(spans.back().end - spans.front().begin);
    profile.outside = profile.elapsed - in_regions;
  }

  Recording recording_;
  CallTree tree_;
  std::vector<Place> places_;  // Of each piece of work.
  std::vector<GpuIdle> idle_;  // Of each region.
  TracedDevices devices_;
  std::map<std::pair<std::size_t, int>, DeviceStats> stats_;  // By region and device.
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
