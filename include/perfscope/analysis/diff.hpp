// Which regions changed between two sets of runs, and whether by more than a threshold.

#ifndef PERFSCOPE_ANALYSIS_DIFF_HPP
#define PERFSCOPE_ANALYSIS_DIFF_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/runs.hpp>
#include <perfscope/analysis/statistics.hpp>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

enum class Change : std::uint8_t { none, slower, faster, appeared, vanished };

constexpr std::string_view name_of(Change change) {
  constexpr std::string_view names[] = {"none", "slower", "faster", "appeared", "vanished"};
  return names[static_cast<std::size_t>(change)];
}

enum class Pairing : std::uint8_t {
  independent,
  pairs_so_far,  ///< The sides took turns, and are judged after each pair.
  last_pair
};

struct DiffSettings {
  std::optional<double> threshold;
  std::optional<double> least_share;  ///< Of the run: a smaller change is ignored.
  Pairing pairing = Pairing::independent;
};

struct Difference {
  [[nodiscard]] double growth() const { return clocks_differ ? 0 : next - base; }

  double base = 0;  ///< Mean nanoseconds.
  double next = 0;
  bool clocks_differ = false;  ///< Then `base` and `next` cannot be compared.
  double own_growth = 0;       ///< Less that of its children.
  statistics::Ratio ratio;
  Change change = Change::none;
  Verdict verdict = Verdict::pass;
};

/// A sampled function whose own CPU time changed by more than chance explains.
struct FunctionChange {
  std::string name, place;
  double base = 0;  ///< Mean nanoseconds.
  double next = 0;
};

struct FigureChange {
  std::size_t id;
  std::string name;
  Unit unit;
  double base, next;
};

struct Diff {
  /// The error rate of all intervals together. Each region gets a part of it in proportion to its
  /// time.
  static constexpr double error_rate = 0.01;
  static constexpr std::uint64_t fewest_pairs = 5;

  [[nodiscard]] bool knows_noise() const { return base.size() > 1 && next.size() > 1; }

  /// Could more runs change the verdict?
  [[nodiscard]] bool awaits_runs() const {
    return verdict == Verdict::inconclusive &&
           std::any_of(regions.begin(), regions.end(), [](const Difference& region) {
             return region.verdict == Verdict::inconclusive && !region.clocks_differ;
           });
  }

  Alignment tree;
  Runs base;
  Runs next;
  DiffSettings settings;

  bool leaves_out_preemption = false;
  // `judge` fills in the rest.
  std::vector<Difference> regions;
  double least_change = 0;
  std::optional<std::size_t> blame;
  std::vector<FunctionChange> functions;  ///< By falling growth. They never decide the verdict.
  std::vector<FigureChange> figures;      ///< Nor do these.
  Verdict verdict = Verdict::pass;
};

/// From a single run, the spread of the region's calls is all that is known of its noise.
inline statistics::Sample sample_of(const Runs& runs, std::size_t id) {
  if (runs.size() == 1) {
    const RegionInRun only = runs.front()[id];
    return statistics::Sample::from_summary(std::max<std::uint64_t>(only.calls, 2), only.time,
                                            only.variation * only.time);
  }
  statistics::Sample sample;
  for (const Run& run : runs) sample.add(run[id].time);
  return sample;
}

/// Takes the waits for a core out of all times, if they matter. A program's own threads, ranks or
/// GPU work could cause or hide such a wait, so then they stay in.
inline void leave_out_preemption(Diff& diff) {
  bool matters = false;
  for (const Runs* side : {&diff.base, &diff.next}) {
    if (values_in(*side, "threads") != std::set<std::string>{"1"} ||
        values_in(*side, "ranks") != std::set<std::string>{"1"} ||
        values_in(*side, "gpu") != std::set<std::string>{""})
      return;
    for (const Run& run : *side)
      matters =
          matters || run[Alignment::whole_run].preempted > run[Alignment::whole_run].time / 50;
  }
  diff.leaves_out_preemption = matters;
  if (!matters) return;
  for (Runs* side : {&diff.base, &diff.next}) {
    for (Run& run : *side) {
      for (RegionInRun& region : run.regions)
        region.time = std::max(region.time - region.preempted - region.maybe_preempted, 0.0);
    }
  }
}

/// The new side's times, with all that may not have been a wait for a core. Only these can pass.
inline statistics::Sample most_of(const Diff& diff, std::size_t id) {
  statistics::Sample sample = sample_of(diff.next, id);
  if (!diff.leaves_out_preemption) return sample;
  sample = {};
  for (const Run& run : diff.next) sample.add(run[id].time + run[id].maybe_preempted);
  return sample;
}

/// The ratio of the trimmed means, which a few disturbed runs do not blur. It can prove a change
/// that the means show too, but not that there is none.
inline statistics::Ratio typical_ratio(const Diff& diff, std::size_t id, double error_rate) {
  const auto trimmed = [id](const Runs& runs) {
    std::vector<double> times;
    times.reserve(runs.size());
    for (const Run& run : runs) times.push_back(run[id].time);
    return statistics::trimmed(std::move(times));
  };
  return statistics::ratio_of_means(trimmed(diff.next), trimmed(diff.base), error_rate);
}

inline statistics::Ratio ratio_of(const Diff& diff, std::size_t id, double error_rate) {
  if (diff.settings.pairing == Pairing::independent) {
    const statistics::Sample base = sample_of(diff.base, id);
    statistics::Ratio ratio =
        statistics::ratio_of_means(sample_of(diff.next, id), base, error_rate / 2);
    ratio.high = statistics::ratio_of_means(most_of(diff, id), base, error_rate).high;
    if (ratio.estimate)
      ratio.low = std::max(ratio.low,
                           std::min(typical_ratio(diff, id, error_rate / 2).low, *ratio.estimate));
    return ratio;
  }
  statistics::SequentialTest test(1 + diff.settings.threshold.value_or(0), error_rate,
                                  Diff::fewest_pairs);
  for (std::size_t i = 0; i < diff.base.size(); ++i)
    test.add(diff.next[i][id].time, diff.base[i][id].time);
  if (diff.settings.pairing == Pairing::last_pair) test.conclude();
  return test.ratio();
}

/// A region passes if it is undecided but cannot have grown by `least_doubt` nanoseconds.
inline void judge_region(Diff& diff, std::size_t id, double error_rate, double least_doubt) {
  Difference& region = diff.regions[id];
  if (!any_has(diff.base, id) || !any_has(diff.next, id)) {
    region.change = any_has(diff.base, id) ? Change::vanished : Change::appeared;
    return;
  }
  if (region.clocks_differ) region.verdict = Verdict::inconclusive;
  if (region.clocks_differ || region.base <= 0) return;
  if (std::max(region.base, region.next) >= diff.least_change)
    region.ratio = ratio_of(diff, id, error_rate);
  region.ratio.estimate = region.next / region.base;

  const std::optional<double>& high = region.ratio.high;
  if (region.growth() >= diff.least_change && region.ratio.low > 1) region.change = Change::slower;
  if (-region.growth() >= diff.least_change && high && *high < 1) region.change = Change::faster;
  if (!diff.settings.threshold) return;
  const Verdict verdict = region.ratio.at_most(1 + *diff.settings.threshold);
  const double max_growth = high ? (*high - 1) * region.base : region.next;
  if (verdict == Verdict::fail ? region.change == Change::slower : max_growth >= least_doubt)
    region.verdict = verdict;
}

/// Starts at the worst slowdown, and goes down for as long as one child explains it.
inline std::optional<std::size_t> find_blame(const Diff& diff) {
  const std::vector<Difference>& regions = diff.regions;
  const auto badness = [&](std::size_t id) {
    return std::pair(regions[id].verdict == Verdict::fail, regions[id].growth());
  };
  std::optional<std::size_t> blame;
  std::vector<std::optional<std::size_t>> worst_child(regions.size());
  for (std::size_t id = 0; id < regions.size(); ++id) {
    if (regions[id].change == Change::slower && (!blame || badness(id) > badness(*blame)))
      blame = id;
    const Identity& identity = diff.tree.regions()[id];
    if (!identity.parent || identity.kind == Kind::section) continue;
    std::optional<std::size_t>& worst = worst_child[*identity.parent];
    if (!worst || regions[id].growth() > regions[*worst].growth()) worst = id;
  }
  while (blame && worst_child[*blame]) {
    const Difference& parent = regions[*blame];
    const Difference& child = regions[*worst_child[*blame]];
    const bool is_certain = child.change == Change::slower || child.change == Change::appeared;
    if (child.growth() < parent.growth() * (is_certain ? 0.25 : 0.75) ||
        child.growth() < parent.own_growth)
      break;
    blame = worst_child[*blame];
  }
  return blame;
}

inline std::vector<FunctionChange> changed_functions(const Diff& diff) {
  struct Estimate {
    Estimate(const Runs& runs, const std::string& name) {
      const auto count = static_cast<double>(runs.size());
      double squares = 0;
      for (const Run& run : runs) {
        const auto found = run.functions.find(name);
        if (found == run.functions.end()) continue;
        mean += found->second.time / count;
        variance += found->second.variance / count / count;
        squares += found->second.time * found->second.time / count;
      }
      if (count > 1) variance = std::max(variance, (squares - mean * mean) / (count - 1));
    }

    double mean = 0, variance = 0;
  };
  std::map<std::string, std::string> places;
  for (const Runs* side : {&diff.next, &diff.base}) {
    for (const Run& run : *side) {
      if (run.functions.empty()) return {};
      for (const auto& [name, function] : run.functions) places.try_emplace(name, function.place);
    }
  }
  const double least = std::max(diff.least_change, diff.regions[Alignment::whole_run].base / 50);
  std::vector<FunctionChange> changes;
  for (const auto& [name, place] : places) {
    const Estimate base(diff.base, name);
    const Estimate next(diff.next, name);
    if (std::abs(next.mean - base.mean) >
        std::max(least, 3.5 * std::sqrt(base.variance + next.variance)))
      changes.push_back({name, place, base.mean, next.mean});
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](auto& a, auto& b) { return a.next - a.base > b.next - b.base; });
  return changes;
}

/// Those that both sides have, that moved by enough to matter, and further than either side's runs
/// differ among themselves.
inline std::vector<FigureChange> changed_figures(const Diff& diff) {
  std::vector<FigureChange> changes;
  for (const auto& [key, first] : diff.next.front().figures) {
    const Unit unit = first.second;
    const std::optional<double> base = mean_figure(diff.base, key);
    const std::optional<double> next = mean_figure(diff.next, key);
    if (!base || !next) continue;
    double least = unit == Unit::fraction ? 0.05
                   : unit == Unit::nanoseconds
                       ? std::max(diff.regions[Alignment::whole_run].base / 20, 1e6)
                       : *base / 20;
    for (const auto& [side, mean] : {std::pair(&diff.base, *base), {&diff.next, *next}}) {
      for (const Run& run : *side) {
        if (const auto found = run.figures.find(key); found != run.figures.end())
          least = std::max(least, 2 * std::abs(found->second.first - mean));
      }
    }
    if (std::abs(*next - *base) > least)
      changes.push_back({key.first, key.second, unit, *base, *next});
  }
  return changes;
}

inline void judge(Diff& diff) {
  diff.regions.assign(diff.tree.regions().size(), {});
  std::vector<double> growths;
  double all_time = 0;
  for (std::size_t id = 0; id < diff.regions.size(); ++id) {
    Difference& region = diff.regions[id];
    region.base = mean_time(diff.base, id);
    region.next = mean_time(diff.next, id);
    region.clocks_differ = clocks_differ(diff.base, diff.next, id);
    growths.push_back(region.growth());
    all_time += region.base + region.next;
  }

  // Where the noise is unknown, a change must be larger to count.
  const double run_time = diff.regions[Alignment::whole_run].base;
  const std::optional<double>& share = diff.settings.least_share;
  diff.least_change = diff.knows_noise() ? std::max(share.value_or(1e-4) * run_time, 1e5)
                                         : std::max(share.value_or(1e-2) * run_time, 1e6);
  const double least_doubt = std::max(share.value_or(1e-2) * run_time, diff.least_change);

  const std::vector<double> own_growths = diff.tree.own_parts(growths);
  diff.verdict = Verdict::pass;
  for (std::size_t id = 0; id < diff.regions.size(); ++id) {
    Difference& region = diff.regions[id];
    region.own_growth = own_growths[id];
    judge_region(diff, id, Diff::error_rate * (region.base + region.next) / std::max(all_time, 1.0),
                 least_doubt);
    if (diff.verdict != Verdict::fail && region.verdict != Verdict::pass)
      diff.verdict = region.verdict;
  }
  diff.blame = find_blame(diff);
  diff.functions = changed_functions(diff);
  diff.figures = changed_figures(diff);
}

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
