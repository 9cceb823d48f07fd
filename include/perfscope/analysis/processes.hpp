// One profile for the processes of a run that are no ranks of one job: those of a script, or a
// pool.

#ifndef PERFSCOPE_ANALYSIS_PROCESSES_HPP
#define PERFSCOPE_ANALYSIS_PROCESSES_HPP

#include <algorithm>
#include <map>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/analysis/runs.hpp>
#include <perfscope/analysis/stacks/functions.hpp>
#include <perfscope/analysis/tree.hpp>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

/// Adds up processes as a snapshot does threads. Those of different programs stay apart, each under
/// a region that has the program's name.
class ProcessTree {
 public:
  /// `end` is in nanoseconds, on any clock that all share.
  void add(Profile profile, double end) {
    const double start = end - nanoseconds(profile.elapsed);
    processes_.push_back({start, end, std::move(profile)});
  }

  [[nodiscard]] bool empty() const { return processes_.empty(); }

  /// `visit(profile)` sees each process that is taken.
  template <class Visit>
  [[nodiscard]] Profile combine(Visit visit) && {
    leave_out_helpers();
    for (Process& each : processes_) visit(each.profile);
    if (processes_.size() == 1) return std::move(processes_.front().profile);

    std::sort(processes_.begin(), processes_.end(),
              [](const Process& a, const Process& b) { return a.start < b.start; });
    std::set<std::string> programs;
    for (const Process& each : processes_) programs.insert(metadata_text(each.profile, "program"));
    const double share_of_waits = share_of_waits_that_limit();
    Profile all;
    Stretch whole;
    for (Process& each : processes_) {
      Profile& profile = each.profile;
      whole.add(each, nanoseconds(profile.elapsed - profile.outside.value_or(Duration())));
      if (programs.size() > 1) put_under_program(profile);
      const Ids ids = identify(profile);
      stretches_.resize(identities_.list().size());
      for (const Region& region : profile.regions)
        stretches_[ids[region.id]].add(each, nanoseconds(detail::host_time(region)));
      forget_ranks(profile);
      detail::metadatum(profile.metadata, "rank").set(all.merged_ranks);  // Puts siblings in order.
      all = merge(std::move(all), std::move(profile));
    }

    const Ids ids = identify(all);
    for (Region& region : all.regions) {
      const Stretch& stretch = stretches_[ids[region.id]];
      if (!region.host.wall) continue;
      region.host.wall = detail::as_duration(stretch.wall());
      region.host.wall_is_estimate = region.host.wall_is_estimate || stretch.overlaps();
      if (!region.per_thread && stretch.overlaps()) region.per_thread = Spread(*region.per_rank);
    }
    forget_ranks(all);
    forget_efficiency(all);
    if (extras(all).main_thread) {
      detail::TimeSplit& split = *edit_extras(all).main_thread;
      for (Duration* wait : {&split.io, &split.blocked})
        *wait = detail::as_duration(nanoseconds(*wait) * share_of_waits);
    }
    all.elapsed = detail::as_duration(whole.reached - processes_.front().start);
    all.outside = detail::as_duration(nanoseconds(all.elapsed) -
                                      (programs.size() > 1 ? whole.together : whole.wall()));
    all.metadata_min.clear();
    all.metadata_max.clear();
    detail::metadatum(all.metadata, "program").set(listed(programs));
    detail::metadatum(all.metadata, "processes").set(std::uint64_t{processes_.size()});
    detail::metadatum(all.metadata, "rank").set(std::uint64_t{0});
    detail::metadatum(all.metadata, "ranks").set(std::uint64_t{1});
    return all;
  }

 private:
  struct Process {
    double start, end;
    Profile profile;
  };

  /// The processes that have a region. Its wall time is taken to overlap as much as their lives do.
  struct Stretch {
    /// In order of their starts.
    void add(const Process& process, double time) {
      together +=
          std::max(process.end - std::max(process.start, apart > 0 ? reached : process.start), 0.0);
      reached = apart > 0 ? std::max(reached, process.end) : process.end;
      apart += process.end - process.start;
      sum += time;
      longest = std::max(longest, time);
    }
    [[nodiscard]] bool overlaps() const { return together < 0.99 * apart; }
    [[nodiscard]] double wall() const {
      return overlaps() ? std::max(longest, sum * together / apart) : sum;
    }

    double apart = 0, together = 0, reached = 0, sum = 0, longest = 0;
  };

  /// The programs of a pipeline mostly wait for each other, which does not hold up the run. So as
  /// much waiting is left out as there is time in which they live side by side.
  [[nodiscard]] double share_of_waits_that_limit() const {
    std::map<std::string, Stretch> programs;
    Stretch whole;
    for (const Process& each : processes_) {
      const detail::TimeSplit main = extras(each.profile).main_thread.value_or(detail::TimeSplit());
      programs[metadata_text(each.profile, "program")].add(
          each, nanoseconds(main.io + main.blocked) / detail::ranks_in(each.profile));
      whole.add(each, 0);
    }
    double waits = 0;
    double side_by_side = -whole.together;
    for (const auto& [name, program] : programs) {
      waits += program.sum * detail::ratio(program.together, program.apart);
      side_by_side += program.together;
    }
    return 1 - std::clamp(detail::ratio(side_by_side, waits), 0.0, 1.0);
  }

  /// A shell, or the parent of a pool, may have done nothing worth showing. A program with no
  /// regions stays if it has a fair part of the CPU time.
  void leave_out_helpers() {
    struct Work {
      double time = 0;
      bool has_regions = false;
    };
    std::map<std::string, Work> programs;
    double all = 0;
    double most = 0;
    bool any_has_regions = false;
    const auto time_of = [](const Process& each) {
      const detail::TimeSplit main = extras(each.profile).main_thread.value_or(detail::TimeSplit());
      return std::max(Stacks(each.profile).cpu_time(), nanoseconds(main.computing + main.system));
    };
    for (const Process& each : processes_) {
      Work& work = programs[metadata_text(each.profile, "program")];
      most = std::max(most, work.time += time_of(each));
      all += time_of(each);
      work.has_regions = work.has_regions || !each.profile.regions.empty();
      any_has_regions = any_has_regions || work.has_regions;
    }
    const double least = std::min(std::max(all / 10, 100e6), any_has_regions ? 1e30 : most);
    const auto matters = [&](const Process& each) {
      const Work& work = programs[metadata_text(each.profile, "program")];
      return !each.profile.regions.empty() || (time_of(each) > 0 && work.time >= least);
    };
    const auto idle = std::stable_partition(processes_.begin(), processes_.end(), matters);
    processes_.erase(std::max(idle, processes_.begin() + 1), processes_.end());
  }

  Ids identify(const Profile& profile) {
    Ids ids;
    for (const Region& region : profile.regions)
      ids.push_back(identities_.id_of(
          region, region.parent ? std::optional(ids[*region.parent]) : std::nullopt));
    return ids;
  }

  static void forget_ranks(Profile& profile) {
    profile.merged_ranks = 0;
    profile.elapsed_per_rank = profile.outside_per_rank = profile.working_per_rank = std::nullopt;
    for (Region& region : profile.regions) region.per_rank = region.device_per_rank = std::nullopt;
  }

  /// Processes that ran one after another were no team, and did not compete for cores.
  static void forget_efficiency(Profile& profile) {
    if (!detail::has_extras(profile)) return;
    edit_extras(profile).useful.reset();
    edit_extras(profile).pinning.clear();
    for (Region& region : profile.regions) {
      if (extras(region).useful) edit_extras(region).useful.reset();
    }
  }

  static void put_under_program(Profile& profile) {
    Region top;
    top.name = metadata_text(profile, "program");
    Times& times = top.host;
    top.calls = top.threads = times.calls = std::max<std::uint64_t>(profile.merged_ranks, 1);
    const auto ranks = static_cast<Duration::rep>(top.calls);
    times.wall = times.first = times.min = times.max = profile.elapsed;
    times.total = ranks * profile.elapsed;
    times.self = ranks * profile.outside.value_or(Duration());
    top.overhead = profile.overhead;
    if (extras(profile).heap) add_metrics(top, *extras(profile).heap);
    if (extras(profile).io) add_metrics(top, *extras(profile).io);
    if (detail::has_stacks(profile))
      edit_extras(top).sampled = std::exchange(edit_extras(profile).sampled, Sampled());
    for (Region& region : profile.regions) {
      ++region.id;
      region.parent = region.parent ? *region.parent + 1 : 0;
    }
    profile.regions.insert(profile.regions.begin(), std::move(top));
  }

  std::vector<Process> processes_;
  Identities identities_;
  std::vector<Stretch> stretches_;
};

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
