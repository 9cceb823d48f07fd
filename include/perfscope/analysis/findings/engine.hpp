// A region or the whole run, as the rules see it: plain pointers, and times as real nanoseconds.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_ENGINE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_ENGINE_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/units.hpp>
#include <string_view>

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
struct RegionFacts {
  const Region* region = nullptr;  // Null for the whole run.
  RegionFacts* parent = nullptr;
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

/// Time off the CPU is shared between sleep and preemption as their switches are.
inline double preempted_time(const SystemUse& use) noexcept {
  const double taken = real(use.involuntary_switches);
  return greater(0, real(use.time) - real(use.user_time) - real(use.system_time)) *
         ratio(taken, taken + real(use.voluntary_switches));
}

inline void describe_on_device(const Region& region, RegionFacts& subject) noexcept {
  subject.times = &*region.device;
  subject.gpu = &*region.gpu;
  subject.per_rank = region.device_per_rank ? &*region.device_per_rank : nullptr;
  subject.load = real(subject.gpu->load);
  const double total = real(subject.times->total);
  subject.time = device_time(region);
  for (const Launch& launch : subject.gpu->launches) {
    const double time = subject.time * ratio(real(launch.time), total);
    if (time <= subject.launch_time) continue;
    subject.launch = &launch;
    subject.launch_time = time;
    subject.waves = launch.waves ? *launch.waves : 0;
  }
}

inline void describe(const Region& region, RegionFacts& parent, RegionFacts& subject) noexcept {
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
  subject.time = subject.wall = real(host_time(region));
  subject.own = subject.wall * ratio(real(region.host.self), real(region.host.total));
  if (region.gpu && region.device && region.device->calls > 0) describe_on_device(region, subject);
  parent.own = greater(0, parent.own - subject.load);
  subject.elapsed_per_sum = ratio(subject.time, real(subject.times->total));
  subject.preempted_share = subject.system != nullptr
                                ? ratio(preempted_time(*subject.system), real(subject.system->time))
                                : parent.preempted_share;
}

inline void add_child(const Region& child, RegionFacts& parent) noexcept {
  if (child.kind == Kind::section) return;
  parent.in_children += real(host_time(child));
  parent.calls_of_children += real(child.calls);
  if (child.kind == Kind::host || child.kind == Kind::kernel || child.kind == Kind::transfer)
    parent.has_annotated_parts = true;
}

// A finding before it is worded. It is plain data, which keeps the rules quick to compile.

/// Each "{key}" in `evidence` stands for the next figure, and the key's ending gives its unit: see
/// `write_figure`. "{}" stands for `phrase`, which must outlive the claim.
struct Argument {
  const char* evidence = "";
  const char* advice = "";
  double figures[6]{};
  const char* phrase = "";
};

struct Claim {
  const char* rule = "";
  const Region* region = nullptr;  // The worst, or null for the whole run.
  std::size_t regions = 0;
  double stake = 0;  // Nanoseconds, in all of them.
  bool stake_is_gain = true;
  Argument argument;
};

/// A profile that was read from a file can hold any figures.
inline Duration as_duration(double nanoseconds) noexcept {
  return Duration(nanoseconds > 0 && nanoseconds < 9e18 ? __builtin_llround(nanoseconds) : 0);
}

inline void write_figure(Text& out, std::string_view key, double value) {
  if (iends_with(key, "_ns")) return write_duration(out, as_duration(value));
  if (iends_with(key, "share")) return write_percent(out, value);
  if (iends_with(key, "bytes")) return write_quantity(out, value, "B");
  if (iends_with(key, "bytes_per_second")) return write_quantity(out, value, "B/s");
  if (iends_with(key, "flops_per_second")) return write_quantity(out, value, "FLOP/s");
  out << Fixed{value, iends_with(key, "ratio") ? 2 : 0};
}

/// An argument's evidence in words, and the keys of its figures.
struct Evidence {
  explicit Evidence(const Argument& argument) {
    for (const char* next = argument.evidence; *next != '\0'; ++next) {
      if (*next != '{') {
        text << *next;
        continue;
      }
      const std::string_view key(next + 1, std::strcspn(next + 1, "}"));
      next += key.size() + 1;
      if (key.empty()) {
        text << printable(argument.phrase);
      } else {
        write_figure(text, key, argument.figures[count]);
        keys[count++] = key;
      }
    }
  }

  Text text;
  std::string_view keys[sizeof(Argument::figures) / sizeof(double)];
  std::size_t count = 0;
};

// What a rule is given: the profile, its regions that could matter, and a way to make a claim.

class RuleContext {
 public:
  /// Leaving out the regions under `least_share` of the run makes a huge profile cost one pass, and
  /// not one for each rule.
  explicit RuleContext(const Profile& source, double least_share = negligible)
      : profile(source), run(real(source.elapsed)), ranks(greater(1, real(source.merged_ranks))) {
    for (const Device& each : profile.devices) {
      if (device != nullptr && real(each.busy) <= real(device->busy)) continue;
      device = &each;
      device_busy = real(each.busy) / ranks;
    }
    choose_subjects(least_share * run);
  }

  /// `stake` is the elapsed time that mending it would gain. A rule's claims add up to one finding,
  /// which has the argument of the largest.
  void claim(RegionFacts& subject, double stake, const Argument& argument) noexcept {
    if (!(stake >= run * negligible)) return;
    subject.explained += stake;
    ++claim_.regions;
    claim_.stake = lesser(claim_.stake + stake, run);
    if (stake <= largest_) return;
    largest_ = stake;
    claim_.region = subject.region;
    claim_.argument = argument;
  }

  /// For a stake that includes the descendants': the deepest region that explains it is named.
  void claim_inclusive(RegionFacts& subject, double stake, const Argument& argument) noexcept {
    if (subject.explained < stake / 2) claim(subject, stake - subject.explained, argument);
  }

  /// Shows `examine` the regions, children before their parents, and then the whole run.
  Claim& apply(void (*examine)(RuleContext&, RegionFacts&)) {
    claim_ = {};
    largest_ = 0;
    for (RegionFacts* subject = subjects.end(); subject != whole_run;) {
      --subject;
      if (subject->calls > 0) examine(*this, *subject);
      if (subject->parent != nullptr) subject->parent->explained += subject->explained;
      subject->explained = 0;
    }
    return claim_;
  }

  const Profile& profile;
  const double run;
  const double ranks;
  const Device* device = nullptr;  // The busiest.
  double device_busy = 0;          // Its time with any timed call, as a mean over the ranks.
  Array<RegionFacts> subjects;     // The whole run, then regions in the profile's order.
  RegionFacts* whole_run = nullptr;

 private:
  static constexpr double negligible = 1e-3;  // Of the run.

  void choose_subjects(double least_time) {
    const Region* const regions = profile.regions.data();
    const std::size_t count = profile.regions.size();
    Array<std::size_t> storage(count);
    std::size_t* const places = storage.begin();  // Of the regions' subjects; 0 for none.
    std::size_t chosen = 0;
    for (std::size_t id = count; id-- > 0;) {
      const Region& region = regions[id];
      if (places[id] == 0 && !region.device && real(region.host.total) < least_time) continue;
      places[id] = ++chosen;
      if (region.parent) places[*region.parent] = 1;
    }
    subjects.add(chosen + 1);
    whole_run = subjects.begin();
    whole_run->calls = 1;
    whole_run->time = whole_run->wall = run;
    whole_run->own = real(profile.outside);
    whole_run->preempted_share = profile.preempted_share ? *profile.preempted_share : 0;
    chosen = 0;
    for (std::size_t id = 0; id < count; ++id) {
      const Region& region = regions[id];
      if (region.parent && places[*region.parent] == 0) continue;
      RegionFacts& parent = whole_run[region.parent ? places[*region.parent] : 0];
      add_child(region, parent);
      if (places[id] != 0) describe(region, parent, whole_run[places[id] = ++chosen]);
    }
  }

  Claim claim_;
  double largest_ = 0;
};

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
