// What a rule is given: facts about each region that could matter, and a way to report a fault.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_ENGINE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_ENGINE_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/units.hpp>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace analysis {
class Stacks;
}  // namespace analysis

namespace detail::finding {

/// A region, or the whole run, as the rules see it. What was not measured is null or 0.
struct RegionFacts {
  /// If so, its times say little about the program, and rules on imbalance and outliers skip it.
  [[nodiscard]] bool shares_its_cores() const noexcept { return preempted_share >= 0.2; }

  const Region* region = nullptr;  ///< Null for the whole run.
  RegionFacts* parent = nullptr;
  Kind kind = Kind::host;
  bool waits = false;    ///< For other threads, other ranks or a device.
  bool in_team = false;  ///< An ancestor has a `team`.
  bool has_annotated_parts = false;
  bool starts_or_stops_mpi = false;  ///< If so, no rule sees it.

  const Times* times = nullptr;          ///< The device's if it has any, else the host's.
  const RankSpread* per_rank = nullptr;  ///< Of `times`.
  const GpuCalls* gpu = nullptr;         ///< Null unless `times` are the device's.
  const Launch* launch = nullptr;        ///< The configuration that took longest.
  const Team* team = nullptr;
  const SystemUse* system = nullptr;

  double calls = 0;
  double bytes = 0;
  double wall = 0;             ///< Elapsed time on the host.
  double time = 0;             ///< Elapsed time where `times` were taken.
  double elapsed_per_sum = 0;  ///< The factor from a sum over threads and ranks to elapsed time.
  double launch_time = 0;      ///< The part of `time` that `launch` took.
  double waves = 0;            ///< Of `launch`.
  double load = 0;             ///< The time to load its kernels.
  double own = 0;              ///< The part of `wall` that its own threads spent in no child.
  double in_children = 0;      ///< The sum of their wall times, on any thread.
  double calls_of_children = 0;
  double mpi_bytes = 0;        ///< That its children send and receive.
  double program_share = 1;    ///< The part of its time that is not the overhead of measuring.
  double preempted = 0;        ///< Elapsed time that was measured to be a wait for a core.
  double preempted_share = 0;  ///< Of its time. If that was not measured, its parent's.
  double reported_ns = 0;      ///< The gain that the current rule has found in its subtree.
};

inline void add_device_facts(const Region& region, RegionFacts& facts) noexcept {
  facts.times = &*region.device;
  facts.gpu = &*region.gpu;
  facts.per_rank = region.device_per_rank ? &*region.device_per_rank : nullptr;
  facts.load = as_double(facts.gpu->load);
  facts.time = device_time(region);
  for (const Launch& launch : facts.gpu->launches) {
    const double time = facts.time * ratio(as_double(launch.time), as_double(facts.times->total));
    if (time <= facts.launch_time) continue;
    facts.launch = &launch;
    facts.launch_time = time;
    facts.waves = launch.waves ? *launch.waves : 0;
  }
}

inline RegionFacts facts_of(const Region& region, RegionFacts& parent) noexcept {
  RegionFacts facts{&region, &parent, region.kind};
  facts.waits = region.kind == Kind::wait || region.kind == Kind::mpi;
  facts.starts_or_stops_mpi = starts_or_stops_mpi(region);
  facts.in_team = parent.in_team || parent.team != nullptr;
  facts.times = &region.host;
  if (region.per_rank) facts.per_rank = &*region.per_rank;
  if (region.team) facts.team = &*region.team;
  if (region.system) facts.system = &*region.system;
  facts.calls = as_double(region.calls);
  if (region.bytes) facts.bytes = as_double(*region.bytes);
  facts.time = facts.wall = as_double(host_time(region));
  facts.own = facts.wall * ratio(as_double(region.host.self), as_double(region.host.total));
  if (region.gpu && region.device && region.device->calls > 0) add_device_facts(region, facts);
  facts.elapsed_per_sum = ratio(facts.time, as_double(facts.times->total));
  facts.program_share =
      1 - std::min(ratio(as_double(region.overhead), as_double(region.host.total)), 1.0);
  facts.preempted_share = parent.preempted_share;
  if (region.system && region.system->preempted) {
    const double waited =
        std::min(as_double(region.system->preempted), as_double(region.system->time));
    facts.preempted = waited * ratio(facts.wall, as_double(region.host.total));
    facts.preempted_share = ratio(waited, as_double(region.system->time));
  }
  return facts;
}

inline void add_child(const Region& child, RegionFacts& parent) noexcept {
  if (child.kind == Kind::section) return;
  parent.in_children += as_double(host_time(child));
  parent.calls_of_children += as_double(child.calls);
  parent.mpi_bytes += Quantity(child.bytes_sent).value + Quantity(child.bytes_received).value;
  if (child.kind == Kind::host || child.kind == Kind::kernel || child.kind == Kind::transfer)
    parent.has_annotated_parts = true;
}

/// Each "{key}" in `evidence` stands for the next of `figures`, and "{}" for `phrase`.
struct Message {
  const char* evidence;
  const char* advice;
  std::initializer_list<double> figures;
  const char* phrase = "";
  bool has_gain = true;  ///< If not, nothing measured says what following the advice would save.
};

/// The key's ending gives the unit.
inline void write_figure(Text& out, std::string_view key, double value) {
  if (iends_with(key, "_ns")) return write_duration(out, as_duration(value));
  if (iends_with(key, "share")) return write_percent(out, value);
  if (iends_with(key, "bytes")) return write_quantity(out, value, "B");
  if (iends_with(key, "bytes_per_second")) return write_quantity(out, value, "B/s");
  out << Fixed{value, iends_with(key, "ratio") ? 2 : 0};
}

inline void write_message(const Message& message, Finding& finding) {
  finding.figures.clear();
  const double* next_figure = message.figures.begin();
  Text evidence;
  std::string_view rest = message.evidence;
  for (std::size_t open = 0; (open = rest.find('{')) != std::string_view::npos;) {
    evidence << rest.substr(0, open);
    rest.remove_prefix(open + 1);
    const std::string_view key = take_item(rest, '}');
    if (key.empty()) {
      evidence << message.phrase;
    } else {
      Metadatum& figure = finding.figures.emplace_back();
      figure.key = key;
      figure.value.set(*next_figure);
      write_figure(evidence, key, *next_figure++);
    }
  }
  finding.evidence = (evidence << rest).take();
  finding.advice = message.advice;
}

/// The sum of what one rule has reported. It becomes a finding if its gain is large enough.
struct Candidate {
  Finding* finding = nullptr;  ///< If set, it is made to describe the region with the largest gain.
  double gain_ns = 0;
  double largest_ns = 0;
  double unknown_ns = 0;  ///< The part of `gain_ns` that is only at stake.
  bool has_gain = true;
};

class RuleContext {
 public:
  using Examine = void (*)(RuleContext&, RegionFacts&);

  /// Leaves out regions under `least_share` of the run, so that rules are quick on a huge profile.
  explicit RuleContext(const Profile& source, double least_share = negligible)
      : profile(source), run(as_double(source.elapsed)), ranks(ranks_in(source)) {
    for (const Device& each : profile.devices) {
      if (device != nullptr && as_double(each.busy) <= as_double(device->busy)) continue;
      device = &each;
      // Ranks may share an index, or each have their own. Their spans add up.
      const double at_least = std::max(__builtin_ceil(ratio(as_double(each.span), run)), 1.0);
      device_ranks = std::min(std::max(ranks / as_double(profile.devices.size()), at_least), ranks);
      device_busy = as_double(each.busy) / device_ranks;
    }
    for (const Region& region : profile.regions) {
      const bool leaves_host = region.direction && *region.direction != Direction::host_to_host;
      if (leaves_host || !region.tag("timing").empty()) uses_device = true;
    }
    gather_facts(least_share * run);
  }
  RuleContext(const RuleContext&) = delete;
  RuleContext& operator=(const RuleContext&) = delete;

  /// Shows `examine` each region, children before their parents, and then the whole run.
  void apply(Examine examine, Candidate& candidate) {
    candidate_ = &candidate;
    for (std::size_t i = regions.size(); i-- > 0;) {
      RegionFacts& facts = regions[i];
      if (facts.calls > 0 && !facts.starts_or_stops_mpi) examine(*this, facts);
      if (facts.parent != nullptr) facts.parent->reported_ns += facts.reported_ns;
    }
    for (RegionFacts& facts : regions) facts.reported_ns = 0;
    candidate_ = nullptr;
  }

  /// `gain_ns` is the elapsed time that mending the fault would save.
  void report(RegionFacts& facts, double gain_ns, const Message& message) {
    if (!(gain_ns >= run * negligible)) return;
    Finding* const finding = candidate_->finding;
    if (finding != nullptr && candidate_->largest_ns > 0) ++finding->other_regions;
    facts.reported_ns += gain_ns;
    candidate_->gain_ns = std::min(candidate_->gain_ns + gain_ns, run);
    if (!message.has_gain) candidate_->unknown_ns += gain_ns;
    if (gain_ns <= candidate_->largest_ns) return;
    candidate_->has_gain = message.has_gain;
    candidate_->largest_ns = gain_ns;
    if (finding == nullptr) return;
    finding->region.reset();
    if (facts.region != nullptr) finding->region = facts.region->id;
    write_message(message, *finding);
  }

  /// For a gain that includes the descendants', so that the deepest region to explain it is named.
  void report_inclusive(RegionFacts& facts, double gain_ns, const Message& message) {
    if (facts.reported_ns < gain_ns / 2) report(facts, gain_ns - facts.reported_ns, message);
  }

  const Profile& profile;
  const double run;  ///< The elapsed time.
  const double ranks;
  const Device* device = nullptr;  ///< The busiest.
  double device_ranks = 1;         ///< How many use it.
  double device_busy = 0;          ///< Its time with any timed call, as a mean over the ranks.
  bool uses_device = !profile.devices.empty();  ///< Whether or not its work was timed there.
  Array<RegionFacts> regions;  ///< The whole run, then regions in the profile's order.
  const analysis::Stacks* stacks = nullptr;  ///< For the rules outside the default header.

 private:
  static constexpr double negligible = 1e-3;  // Of the run.

  /// For each region that is long enough or ran on a device, and for its ancestors.
  void gather_facts(double least_time) {
    Array<std::size_t> places(profile.regions.size());  // In `regions`; 0 if left out.
    std::size_t count = 1;
    for (std::size_t id = places.size(); id-- > 0;) {
      const Region& region = profile.regions[id];
      if (places[id] == 0 && !region.device && as_double(region.host.total) < least_time) continue;
      places[id] = count++;
      if (region.parent) places[*region.parent] = 1;
    }
    regions.add(count);
    RegionFacts& whole_run = regions[0];
    whole_run.calls = 1;
    whole_run.time = whole_run.wall = run;
    whole_run.own = as_double(profile.outside);
    whole_run.program_share = 1 - std::min(ratio(as_double(profile.overhead), run), 1.0);
    whole_run.preempted = std::min(as_double(profile.preempted), run);
    whole_run.preempted_share =
        profile.preempted ? ratio(whole_run.preempted, run) : profile.preempted_share.value_or(0);
    for (std::size_t id = 0, next = 1; id < places.size(); ++id) {
      const Region& region = profile.regions[id];
      if (region.parent && places[*region.parent] == 0) continue;
      RegionFacts& parent = regions[region.parent ? places[*region.parent] : 0];
      add_child(region, parent);
      if (places[id] == 0) continue;
      places[id] = next++;
      const RegionFacts& facts = regions[places[id]] = facts_of(region, parent);
      parent.own = std::max(parent.own - facts.load, 0.0);
    }
  }

  Candidate* candidate_ = nullptr;
};

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
