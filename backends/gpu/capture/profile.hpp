// Makes a profile of a recording. Its devices' work is counted as that of timed scopes is.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_BACKENDS_GPU_CAPTURE_PROFILE_HPP
#define PERFSCOPE_BACKENDS_GPU_CAPTURE_PROFILE_HPP

#include <algorithm>
#include <map>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/profile/topics/resources.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "../activity/describe.hpp"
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
    add_idle_times(profile);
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
    DeviceActivity& device = devices_.try_emplace(work.device, work.device).first->second;
    DeviceStats& stats = stats_[{region, work.device}];
    stats.device = &device;
    stats.type = work.type;
    ActivityRecord record;
    record.stats = &stats;
    record.duration = work.span.length();
    record.span = work.span;
    record.submitted = static_cast<Tick>(work.span.begin);
    if (work.type.kind == Kind::transfer) record.bytes = work.bytes.value_or(0);
    if (work.geometry.blocks > 0) ++(record.configuration = &configuration_of(work, stats))->calls;
    supply(device.arena);
    device.count(record);
    if (work.is_pinned)
      (*work.is_pinned ? stats.counts.pinned_bytes : stats.counts.pageable_bytes) += record.bytes;
    std::optional<std::uint64_t>& bytes = tree_.regions[region].bytes;
    if (work.bytes) bytes = bytes.value_or(0) + *work.bytes;
  }

  /// An arena never frees the memory that it maps for itself.
  void supply(Arena& arena) {
    constexpr std::size_t most_for_a_call = 1 << 15;
    constexpr std::size_t block = 1 << 18;
    if (arena.left < most_for_a_call) arena = {memory_.emplace_back(block).data(), block};
  }

  Configuration& configuration_of(const DeviceWork& work, DeviceStats& stats) {
    KernelFacts& kernel = kernels_[work.registers_per_thread];
    kernel.resources.registers_per_thread = work.registers_per_thread;
    const Geometry& geometry = work.geometry;
    const auto [known, is_new] = configurations_.try_emplace(
        {&stats, &kernel, geometry.blocks, geometry.threads, geometry.shared_bytes});
    Configuration& configuration = known->second;
    if (is_new)
      configuration = {geometry, &kernel, 0,
                       0,        0,       std::exchange(stats.configurations, &configuration)};
    return configuration;
  }

  void describe_devices(Profile& profile) {
    for (auto& [index, activity] : devices_) {
      if (const auto facts = recording_.devices.find(index); facts != recording_.devices.end())
        activity.facts = facts->second;
      Device& device = profile.devices.emplace_back();
      describe(activity, device);
      device.runtime = recording_.runtime;
      device.has_all_work = true;
    }
    for (auto each = stats_.begin(); each != stats_.end();) {
      const std::size_t region = each->first.first;
      DeviceTimesBuilder times(tree_.regions[region]);
      for (; each != stats_.end() && each->first.first == region; ++each) times.add(each->second);
      times.finish();
    }
  }

  /// A gap in the busiest device's work goes to what the thread that ends it was doing meanwhile.
  /// What follows that thread's launch goes to the launched work, which was queued but not yet run.
  void add_idle_times(const Profile& profile) {
    const auto busiest =
        std::max_element(profile.devices.begin(), profile.devices.end(),
                         [](const Device& a, const Device& b) { return a.busy < b.busy; });
    idle_.resize(tree_.regions.size());
    std::optional<std::int64_t> busy_until;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const DeviceWork& work = recording_.work[i];
      if (static_cast<std::uint64_t>(work.device) != busiest->index) continue;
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
    for (std::size_t id = idle_.size(); id-- > 0;) {
      Region& region = tree_.regions[id];
      GpuIdle& own = idle_[id];
      own.time += own.self;
      if (region.parent) idle_[*region.parent].time += own.time;
      if (own.time + own.queued > 0) add_metrics(region, own);
    }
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
  std::vector<std::vector<char>> memory_;
  std::vector<Place> places_;  // Of each piece of work.
  std::vector<GpuIdle> idle_;  // Of each region.
  std::map<int, DeviceActivity> devices_;
  std::map<std::pair<std::size_t, int>, DeviceStats> stats_;  // By region and device.
  std::map<int, KernelFacts> kernels_;                        // By their registers.
  std::map<
      std::tuple<const DeviceStats*, const KernelFacts*, std::uint64_t, std::uint64_t, std::size_t>,
      Configuration>
      configurations_;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
