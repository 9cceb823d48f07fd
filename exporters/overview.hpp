// The sentences that open a report, in text and in HTML. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_OVERVIEW_HPP
#define PERFSCOPE_EXPORTERS_OVERVIEW_HPP

#include <algorithm>
#include <map>
#include <perfscope/analysis/gpu/busy.hpp>
#include <perfscope/analysis/hot_spots.hpp>
#include <perfscope/analysis/stacks/functions.hpp>
#include <perfscope/analysis/summary.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/units.hpp>
#include <set>
#include <string>
#include <vector>

#include "document.hpp"
#include "functions.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

inline std::string in_percent(double fraction) {
  return concatenate(Fixed{100 * fraction, 0}, '%');
}

/// Threads and ranks against their cores, on the first host that is known.
class Placement {
 public:
  explicit Placement(const Profile& profile) : all_(extras(profile).pinning) {
    if (all_.empty()) return;
    std::set<std::uint64_t> cores;
    for (const Pinning& each : all_) {
      is_one_of_several_ = is_one_of_several_ || each.host != all_[0].host;
      if (each.host != all_[0].host) continue;
      cores.insert(each.cores.begin(), each.cores.end());
      ranks_ += each.ranks;
      threads_ += each.threads;
    }
    cores_ = cores.size();
  }

  /// As in "2 ranks with 4 threads on 4 of 8 cores".
  [[nodiscard]] std::string text() const {
    if (all_.empty()) return {};
    const Pinning& first = all_[0];
    Text text;
    if (ranks_ > 1) text << ranks_ << (threads_ > ranks_ ? " ranks with " : " ranks");
    if (ranks_ < 2 || threads_ > ranks_) text << counted(threads_, "thread");
    text << " on ";
    if (cores_ < first.host_cores) text << cores_ << " of ";
    text << counted(std::max(cores_, first.host_cores), "core");
    if (has_quota()) text << ", with a quota of " << Fixed{*first.quota, 1};
    if (is_one_of_several_) text << ", on " << printable(first.host);
    return text.take();
  }

  /// Empty if every thread can have a core.
  [[nodiscard]] std::string fault() const {
    for (const Pinning& each : all_) {
      std::uint64_t inside = 0;
      for (const Pinning& other : all_) {
        if (other.host == each.host && std::includes(each.cores.begin(), each.cores.end(),
                                                     other.cores.begin(), other.cores.end()))
          inside += other.threads;
      }
      if (inside > each.cores.size() && each.cores.size() < each.host_cores &&
          threads_ <= each.host_cores)
        return concatenate("wrong pinning: ", inside,
                           inside == ranks_ && ranks_ == threads_ ? " ranks" : " threads",
                           " are bound to ", list(each.cores), ", and other cores are free");
    }
    const char* const who = ranks_ == threads_ ? "ranks" : "threads";
    if (threads_ > cores_) return concatenate("there are more ", who, " than cores");
    return has_quota() && static_cast<double>(threads_) > *all_[0].quota
               ? concatenate("there are more ", who, " than the CPU quota allows")
               : "";
  }

 private:
  [[nodiscard]] bool has_quota() const {
    return !all_.empty() && all_[0].quota && *all_[0].quota < static_cast<double>(cores_);
  }

  static std::string list(const std::vector<std::uint64_t>& cores) {
    Text text;
    text << (cores.size() == 1 ? "core " : "cores ");
    for (std::size_t i = 0; i < std::min<std::size_t>(cores.size(), 4); ++i)
      text << (i > 0 ? ", " : "") << cores[i];
    return (text << (cores.size() > 4 ? ", ..." : "")).take();
  }

  const std::vector<Pinning>& all_;
  std::uint64_t ranks_ = 0, threads_ = 0, cores_ = 0;
  bool is_one_of_several_ = false;
};

/// A region with all others of its name, or a function outside any region.
struct Spot {
  std::string label;
  double time;  ///< Its part of the elapsed time.
  bool is_sampled;
};

/// By falling time.
inline std::vector<Spot> hottest_spots(const Stacks& stacks, std::size_t most, std::size_t width) {
  const Profile& profile = stacks.profile;
  std::vector<Spot> spots;
  for (const analysis::HotSpot& spot : analysis::find_hot_spots(profile)) {
    if (starts_or_stops_mpi(*spot.largest)) continue;
    const std::string suffix =
        spot.largest->kind == Kind::mpi || spot.largest->kind == Kind::parallel ? ""
        : spot.is_enqueueing()                                                  ? " [launch]"
                               : kind_suffix(*spot.largest);
    spots.push_back({shortened(PlainText::safe(spot.largest->name), width - suffix.size()) + suffix,
                     spot.own, false});
  }
  const double outside = nanoseconds(profile.outside.value_or(Duration()));
  if (const Sampled* const sampled = sampled_in(profile, nullptr)) {
    // An OpenMP runtime's idle workers hold nothing up.
    std::vector<HotFunction> functions = stacks.hot_in({sampled});
    double whole = nanoseconds(sampled->system) + nanoseconds(sampled->blocked);
    for (HotFunction& hot : functions) {
      if (matches_one({"libgomp*", "libomp*"}, base_name(hot.module)) && !profile.regions.empty())
        hot.self = 0;
      whole += hot.self;
    }
    const double scale = std::min(detail::ratio(outside, whole), 1 / ranks_in(profile));
    for (const HotFunction& hot : functions)
      spots.push_back({function_label(hot, width), hot.self * scale, true});
  } else {
    spots.push_back({outside_label, outside, false});
  }
  std::stable_sort(spots.begin(), spots.end(),
                   [](const Spot& a, const Spot& b) { return a.time > b.time; });
  while (!spots.empty() &&
         (spots.size() > most || spots.back().time <= nanoseconds(profile.elapsed) / 100))
    spots.pop_back();
  return spots;
}

struct Overview {
  explicit Overview(const Stacks& stacks)
      : profile(stacks.profile), summary(analysis::summary_of(profile)) {
    const Placement placement(profile);
    describe_efficiency();
    verdict = summary ? judge(stacks, placement.fault()) : judge_by_gpu();
    if (profile.peak_memory_bytes && summary)
      resources = concatenate("Peak memory is ", spelt(profile.peak_memory_bytes, Unit::bytes),
                              profile.merged_ranks > 1 ? " on a rank." : ".");
    const std::string fault =
        verdict.find(placement.fault()) == std::string::npos ? ": " + placement.fault() : "";
    if (!placement.text().empty())
      resources += concatenate(" It ran as ", placement.text(), fault, '.');
  }

  /// The parts of the summary that are worth a mention, the largest first.
  [[nodiscard]] std::multimap<double, const char*, std::greater<>> parts() const {
    std::multimap<double, const char*, std::greater<>> all;
    for (const PartOfTime& part : parts_of_time) {
      if (summary && share(*summary.*part.member) >= 0.0005)
        all.emplace(share(*summary.*part.member), part.words);
    }
    return all;
  }

  const Profile& profile;
  const std::optional<TimeSplit> summary;
  // Each is empty if nothing is known.
  std::string verdict, efficiency, resources;

 private:
  [[nodiscard]] double share(Duration time) const { return share_of(time, profile.elapsed).value; }

  void describe_efficiency() {
    const std::optional<Useful>& useful = extras(profile).useful;
    if (!useful) return;
    const Efficiency of(*useful);
    if (useful->threads > 1)
      efficiency = concatenate("Parallel efficiency is ", in_percent(of.parallel),
                               ": load balance ", in_percent(of.load_balance), ", communication ",
                               in_percent(of.communication), '.');
    if (of.serial_share.value_or(0) >= 0.005)
      efficiency += concatenate(
          efficiency.empty() ? "" : " ", in_percent(*of.serial_share),
          " of the run is outside parallel constructs, so more threads can make it at most ",
          Fixed{1 / *of.serial_share, 1}, "x as fast.");
  }

  [[nodiscard]] std::string judge_by_gpu() const {
    const std::optional<analysis::BusyAndIdle> use = analysis::busy_and_idle(profile);
    if (!use) return {};
    const double run = nanoseconds(profile.elapsed);
    const double busy = detail::ratio(use->busy, run);
    if (busy < 0.8 && use->queued > (run - use->busy) / 2)
      return concatenate("What limits this run is not in the trace: for ",
                         spelt(detail::ratio(use->queued, run), Unit::fraction),
                         " of the time, the GPU has work that does not start.");
    return concatenate(busy >= 0.8  ? "The GPU limits this run: it is busy for "
                       : busy < 0.5 ? "The host limits this run: the GPU is busy for only "
                                    : "The GPU and the host take turns: the GPU is busy for ",
                       spelt(busy, Unit::fraction), " of the time.");
  }

  /// The largest loss, if it is a fifth of the run. Shared cores look like any other, and so come
  /// first.
  [[nodiscard]] std::string judge(const Stacks& stacks, const std::string& fault) const {
    constexpr double least = 0.2;
    // The operating system divides CPU time by its ticks, which are milliseconds apart.
    if (profile.elapsed < std::chrono::milliseconds(50))
      return "This run is too short to say what limits it.";
    const TimeSplit& time = *summary;
    if (share(time.preempted) >= least)
      return concatenate("Waiting for a core limits this run, at ",
                         in_percent(share(time.preempted)), " of its time",
                         fault.empty() ? "" : ": ", fault, '.');
    std::multimap<double, std::string, std::greater<>> losses;
    const auto add = [&losses](double loss, const char* subject,
                               const char* evidence = " of its time") {
      losses.emplace(
          loss, concatenate(subject, " limits this run, at ", in_percent(loss), evidence, '.'));
    };
    const std::optional<Useful>& useful = extras(profile).useful;
    const double threads = useful ? static_cast<double>(useful->threads) / ranks_in(profile) : 1;
    const Efficiency of(useful.value_or(Useful()));
    if (threads > 1) {
      const double serial = std::max(of.serial_share.value_or(0) - share(time.mpi), 0.0);
      const double idle = serial * (1 - 1 / threads);
      losses.emplace(idle, concatenate("Serial code limits this run: ", in_percent(serial),
                                       " of it is outside parallel constructs."));
      add(1 - of.parallel - idle - share(time.mpi), "Waiting in OpenMP", " of its threads' time");
    }
    const bool is_uneven = threads <= 1 && of.load_balance < of.communication;
    add(share(time.mpi), is_uneven ? "Load imbalance" : "Communication", " of its time in MPI");
    double on_device = share(time.gpu_wait);
    for (const Device& device : profile.devices)
      on_device = std::max(on_device, share(device.busy) / ranks_in(profile));
    add(on_device, "The GPU");
    add(share(time.io), "I/O");
    add(share(time.system), "The operating system");
    add(share(time.blocked), "Being blocked");
    add(share(time.measuring), "Measuring");
    if (share(time.mpi_startup) > 0.5) add(share(time.mpi_startup), "MPI's start-up");
    if (losses.begin()->first >= least) return losses.begin()->second;
    if (time.unsplit > time.computing)
      return "What limits this run is unknown, since too little of its time could be split.";

    const std::vector<Spot> spots = hottest_spots(stacks, 1, 64);
    const bool has_spot = !spots.empty() && spots[0].label != outside_label;
    return concatenate("Computing limits this run",
                       has_spot ? concatenate(", above all in ", spots[0].label) : "", '.');
  }
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
