// Several runs laid over one tree, each reduced to a few figures for each region.

#ifndef PERFSCOPE_ANALYSIS_RUNS_HPP
#define PERFSCOPE_ANALYSIS_RUNS_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <perfscope/analysis/constructs.hpp>
#include <perfscope/analysis/findings/gpu_kernels.hpp>
#include <perfscope/analysis/messages.hpp>
#include <perfscope/analysis/stacks/functions.hpp>
#include <perfscope/analysis/summary.hpp>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/compared_time.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

using detail::nanoseconds;
using detail::TimeSource;

/// Empty if there is no such key.
inline std::string text_of(const std::vector<Metadatum>& metadata, std::string_view key) {
  detail::Text text;
  for (const Metadatum& each : metadata) {
    if (each.key != key) continue;
    each.value.visit([&text](const auto& held) {
      if constexpr (std::is_same_v<decltype(held), const bool&>) {
        text << (held ? "true" : "false");
      } else {
        text << held;
      }
    });
    break;
  }
  return text.take();
}

inline std::string listed(const std::set<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list.append(list.empty() ? "" : ", ") += text;
  return list;
}

/// The run's metadata under `key`, or nothing. Where ranks differ it is the greatest value. The key
/// "gpu" gives the names of the devices.
inline std::string metadata_text(const Profile& profile, std::string_view key) {
  std::string text = text_of(profile.metadata, key);
  if (text.empty()) text = text_of(profile.metadata_max, key);
  if (!text.empty() || key != "gpu") return text;
  std::set<std::string> names;
  for (const Device& device : profile.devices) names.insert(device.name);
  return listed(names);
}

/// The metadata that could make a run faster or slower: all but what merely identifies it.
inline std::map<std::string, std::string> conditions_of(const Profile& profile) {
  const std::set<std::string_view> identifying{
      "program",  "start_time",        "host",     "pid",        "rank",     "job_id", "launch_id",
      "gpu_uuid", "perfscope_version", "compiler", "launchdate", "launchday"};
  std::map<std::string, std::string> conditions{{"gpu", metadata_text(profile, "gpu")}};
  for (const auto* list : {&profile.metadata, &profile.metadata_max}) {
    for (const Metadatum& each : *list) {
      if (identifying.count(each.key) == 0) conditions[each.key] = metadata_text(profile, each.key);
    }
  }
  return conditions;
}

/// A run's busiest device, and the nanoseconds of the run that more units would not shorten.
struct GpuUse {
  std::string name;
  double units = 0;  ///< 0 if the run timed nothing on a device.
  double bytes_per_second = 0;

  double unobserved = 0;
  double transfers_alone = 0;
  double short_kernels = 0;
  double small_grids = 0;
  double memory_bound = 0;
};

inline GpuUse gpu_use_of(const Profile& profile) {
  using namespace detail::finding;
  using detail::as_double;
  if (profile.devices.empty()) return {};
  const RuleContext context(profile);
  const Device& device = *context.device;
  if (context.device_busy <= 0) return {};
  GpuUse use{device.name, as_double(device.units), device.nominal_bytes_per_second.value_or(0)};
  use.unobserved = context.run - context.device_busy;
  use.transfers_alone =
      context.device_busy - as_double(device.busy_with_kernels) / context.device_ranks;
  for (const RegionFacts& kernel : context.regions) {
    if (kernel.gpu == nullptr || kernel.kind != Kind::kernel) continue;
    if (is_short_kernel(kernel)) {
      use.short_kernels += std::max(kernel.time, kernel.wall);
      use.unobserved -= std::max(0.0, kernel.wall - kernel.time);
    } else if (fills_memory_bus(context, kernel)) {
      use.memory_bound += kernel.time;
    } else if (kernel.waves > 0 && kernel.waves < 1) {
      use.small_grids += kernel.launch_time;
    }
  }
  return use;
}

struct RegionInRun {
  bool present = false;
  double time = 0;
  std::uint64_t calls = 0;
  double variation = 0;  ///< See `variation_of`.
  TimeSource source = TimeSource::host;
  double preempted = 0;  ///< The part of `time` that was measured to be a wait for a core.
  /// In calls too short for that, the excess of the slow ones, as far as such a wait can explain
  /// it.
  double maybe_preempted = 0;
};

struct FunctionInRun {
  double time = 0;      ///< Its own CPU time, as a mean over ranks.
  double variance = 0;  ///< Of `time`, from sampling alone.
  std::string place;
};

inline std::map<std::string, FunctionInRun> functions_of(const Profile& profile) {
  std::map<std::string, FunctionInRun> functions;
  for (const HotFunction& hot : Stacks(profile).hot_anywhere()) {
    if (hot.samples <= 0) break;
    FunctionInRun& function =
        functions.try_emplace(hot.name, FunctionInRun{0, 0, hot.place()}).first->second;
    const double time = hot.self / detail::ranks_in(profile);
    function.time += time;
    function.variance += time * time / hot.samples;
  }
  return functions;
}

/// A figure of a region besides its time, by the region's id and the figure's name.
using Figures = std::map<std::pair<std::size_t, std::string>, std::pair<double, Unit>>;

inline constexpr const char* efficiency_names[] = {"parallel efficiency", "load balance",
                                                   "communication efficiency", "serial share"};

inline void add_efficiency(const std::optional<detail::Useful>& useful, std::size_t id,
                           Figures& figures) {
  if (!useful) return;
  const detail::Efficiency of(*useful);
  const std::optional<double> values[] = {of.parallel, of.load_balance, of.communication,
                                          of.serial_share};
  for (std::size_t i = 0; i < std::size(values); ++i) {
    if (values[i]) figures[{id, efficiency_names[i]}] = {*values[i], Unit::fraction};
  }
}

inline void add_metric_figures(const Region& region, std::size_t id, double ranks,
                               Figures& figures) {
  for (const Metric& metric : region.metrics) {
    const double divisor =
        metric.unit == Unit::nanoseconds && metric.merge == Merge::sum ? ranks : 1;
    figures[{id, metric.topic + '.' + metric.name}] = {static_cast<double>(metric.value) / divisor,
                                                       metric.unit};
  }
}

/// Regions that are too short to matter have only their metrics.
inline void add_figures(const Profile& profile, const Region& region, std::size_t id,
                        Figures& figures) {
  const double ranks = detail::ranks_in(profile);
  add_metric_figures(region, id, ranks, figures);
  if (region.bytes_sent) figures[{id, "bytes sent"}] = {*region.bytes_sent, Unit::bytes};
  if (detail::host_time(region) < profile.elapsed / 20) return;
  add_efficiency(extras(region).useful, id, figures);
  if (const std::optional<double> late = late_time(profile, region))
    figures[{id, "waiting for a late partner"}] = {*late / ranks, Unit::nanoseconds};
}

inline Figures figures_of_run(const Profile& profile) {
  Figures figures;
  add_efficiency(extras(profile).useful, 0, figures);
  if (const std::optional<TimeSplit> summary = summary_of(profile)) {
    for (const detail::PartOfTime& part : detail::parts_of_time) {
      if (part.member != &TimeSplit::mpi_startup)
        figures[{0, part.words}] = {nanoseconds(*summary.*part.member), Unit::nanoseconds};
    }
  }
  Region whole;
  if (extras(profile).heap) add_metrics(whole, *extras(profile).heap);
  if (extras(profile).io) add_metrics(whole, *extras(profile).io);
  add_metric_figures(whole, 0, detail::ranks_in(profile), figures);
  return figures;
}

struct Run {
  [[nodiscard]] RegionInRun operator[](std::size_t id) const {
    return id < regions.size() ? regions[id] : RegionInRun{};
  }

  std::vector<RegionInRun> regions;
  std::map<std::string, std::string> conditions;  ///< See `conditions_of`.
  GpuUse gpu_use;
  std::map<std::string, FunctionInRun> functions;  ///< Empty unless stacks were sampled.
  Figures figures;
  double mpi_start_up = 0;  ///< It is in none of the times.
};

using Runs = std::vector<Run>;

/// The values that the runs have for a condition. One that lacks it has an empty value.
inline std::set<std::string> values_in(const Runs& runs, const std::string& key) {
  std::set<std::string> values;
  for (const Run& run : runs) {
    const auto found = run.conditions.find(key);
    values.insert(found != run.conditions.end() ? found->second : "");
  }
  return values;
}

inline double mean_time(const Runs& runs, std::size_t id) {
  double sum = 0;
  for (const Run& run : runs) sum += run[id].time;
  return sum / static_cast<double>(runs.size());
}

/// Over the runs that have it.
inline std::optional<double> mean_figure(const Runs& runs, const Figures::key_type& key) {
  double sum = 0;
  double count = 0;
  for (const Run& run : runs) {
    const auto found = run.figures.find(key);
    if (found == run.figures.end()) continue;
    sum += found->second.first;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

inline bool any_has(const Runs& runs, std::size_t id) {
  return std::any_of(runs.begin(), runs.end(), [id](const Run& run) { return run[id].present; });
}

/// Where the region's times come from, in the runs on both sides that have it.
inline std::set<TimeSource> clocks_of(const Runs& a, const Runs& b, std::size_t id) {
  std::set<TimeSource> sources;
  for (const Runs* side : {&a, &b}) {
    for (const Run& run : *side) {
      if (run[id].present) sources.insert(run[id].source);
    }
  }
  return sources;
}

inline bool clocks_differ(const Runs& a, const Runs& b, std::size_t id) {
  return clocks_of(a, b, id).size() > 1;
}

/// The deviation of a call over the mean. The first is left out, since a warm-up is not noise.
inline double variation_of(const Times& times) {
  if (times.calls < 3 || times.total.count() == 0) return 0;
  const auto calls = static_cast<double>(times.calls);
  const double mean = nanoseconds(times.total) / calls;
  const double squares = calls * std::pow(nanoseconds(times.stddev), 2) -
                         calls / (calls - 1) * std::pow(nanoseconds(times.first) - mean, 2);
  return std::sqrt(std::max(squares, 0.0) / (calls - 2)) / mean;
}

/// The time by which calls overran the typical one by a slice of the scheduler's, or more.
inline double excess_of_slow_calls(const Times& times) {
  constexpr double shortest_slice = 0.5e6;
  const double typical = nanoseconds(times.p50.value_or(times.first));
  const auto excess = [=](Duration call) {
    return nanoseconds(call) > typical + std::max(typical, shortest_slice)
               ? nanoseconds(call) - typical
               : 0;
  };
  double sum = excess(times.first);
  for (const Bin& bin : times.histogram)
    sum += static_cast<double>(bin.calls) * excess(bin.duration);
  return sum;
}

/// The union of the runs' trees, under one more region that stands for the whole run.
class Alignment {
 public:
  static constexpr std::size_t whole_run = 0;

  Alignment() {
    Region top;
    top.name = "(whole run)";
    identities_.id_of(top, std::nullopt);
  }

  Run add(const Profile& profile) {
    Run run{{{true, nanoseconds(profile.elapsed), 1}},
            conditions_of(profile),
            gpu_use_of(profile),
            functions_of(profile),
            figures_of_run(profile)};
    run.regions[whole_run].preempted = nanoseconds(profile.preempted.value_or(Duration()));
    std::vector<double> waits;  // For each region, the most that it can have waited for a core.
    Ids ids;
    const std::map<std::string, std::string> constructs = construct_names_.of(profile);
    for (const Region& region : profile.regions) {
      const auto construct =
          region.kind == Kind::parallel ? constructs.find(region.name) : constructs.end();
      ids.push_back(
          identities_.id_of({region.parent ? ids[*region.parent] : whole_run,
                             construct != constructs.end() ? construct->second : region.name,
                             region.kind, region.direction}));
      run.regions.resize(regions().size());
      RegionInRun& own = run.regions[ids.back()];
      own = {true, own.time + detail::time_of(region), own.calls + region.calls,
             variation_of(region.device ? *region.device : region.host),
             detail::time_source(region)};
      add_figures(profile, region, ids.back(), run.figures);
      waits.push_back(region.parent ? waits[*region.parent] : run.regions[whole_run].preempted);
      if (region.system && region.system->preempted && region.system->calls == region.calls) {
        own.preempted = waits.back() = std::min(nanoseconds(*region.system->preempted), own.time);
      } else {
        own.maybe_preempted = std::min({excess_of_slow_calls(region.host), waits.back(), own.time});
      }
      if (detail::starts_or_stops_mpi(region)) leave_out(detail::time_of(region), ids.back(), run);
    }
    return run;
  }

  /// Parents come before their children.
  [[nodiscard]] const std::vector<Identity>& regions() const { return identities_.list(); }

  /// Each region's amount, less its children's.
  [[nodiscard]] std::vector<double> own_parts(const std::vector<double>& amounts) const {
    std::vector<double> own = amounts;
    for (std::size_t id = 1; id < amounts.size(); ++id) {
      if (regions()[id].kind != Kind::section) own[*regions()[id].parent] -= amounts[id];
    }
    return own;
  }

 private:
  /// Takes `time` off a region and all those above it.
  void leave_out(double time, std::size_t region, Run& run) const {
    run.mpi_start_up += time;
    for (std::optional<std::size_t> id = region; id; id = regions()[*id].parent)
      run.regions[*id].time = std::max(run.regions[*id].time - time, 0.0);
  }

  Identities identities_;
  ConstructNames construct_names_;
};

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
