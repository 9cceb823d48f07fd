// A diff for people and for scripts.
#ifndef PERFSCOPE_TOOLS_FORMATS_DIFF_HPP
#define PERFSCOPE_TOOLS_FORMATS_DIFF_HPP

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>

#include "analysis.hpp"
#include "formats/common.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {

inline std::string label_of(const Alignment& tree, std::size_t id, Quote quote) {
  return quote(label_of(tree.regions(), id, 1)) + kind_suffix(tree.regions()[id]);
}

inline std::string label_of(const FunctionChange& function, Quote quote) {
  return quote(shortened(function.name, 60) +
               (function.place.empty() ? "" : " (" + function.place + ')'));
}

inline std::string as_change(double ratio) {
  return (ratio >= 1 ? "+" : "") + as_percent(ratio - 1);
}
inline std::string as_growth(double time) { return (time < 0 ? '-' : '+') + as_time(time); }

/// Names the first few regions for which `is_so(id)` holds. Empty if there are none.
template <class Test>
std::string some_labels(const Alignment& tree, Quote quote, Test is_so) {
  constexpr std::size_t most = 3;
  std::string labels;
  std::size_t count = 0;
  for (std::size_t id = 0; id < tree.regions().size(); ++id) {
    if (is_so(id) && ++count <= most)
      labels += (labels.empty() ? "" : ", ") + label_of(tree, id, quote);
  }
  return count > most ? fmt::format("{} and {} more", labels, count - most) : labels;
}

inline void explain_other_clocks(const std::string& labels, Words& sentences) {
  if (labels.empty()) return;
  sentences.push_back(fmt::format(
      "Not compared: {}. The runs timed this GPU work by different clocks, as when some have no "
      "device time; their reports say why.",
      labels));
}

/// Says why the bigger of two GPUs is no faster, if it gained less than half of what its size
/// promises.
inline void explain_bigger_gpu(const Runs& one, const Runs& other, Quote quote, Words& sentences) {
  using detail::ratio;
  const auto size = [](const Runs& runs) {
    return runs.front().gpu_use.units * std::max(1.0, runs.front().gpu_use.bytes_per_second);
  };
  const Runs& on_small = size(one) <= size(other) ? one : other;
  const Runs& on_big = size(one) <= size(other) ? other : one;
  const GpuUse& small = on_small.front().gpu_use;
  const GpuUse& big = on_big.front().gpu_use;
  const double units = ratio(big.units, small.units);
  const double bandwidth = ratio(big.bytes_per_second, small.bytes_per_second);
  const double promise = std::max(units, bandwidth);
  const double speed_up =
      ratio(mean_time(on_small, Alignment::whole_run), mean_time(on_big, Alignment::whole_run));
  if (promise < 1.15 || speed_up >= (1 + promise) / 2) return;

  sentences.push_back(fmt::format(
      "{} has {:.2f}x the units{} of {}, but the run is {:.2f}x as fast.", quote(big.name), units,
      bandwidth > 0 ? fmt::format(" and {:.2f}x the memory bandwidth", bandwidth) : "",
      quote(small.name), speed_up));
  constexpr const char* causes[] = {"is the host's, or GPU work with no scope",
                                    "is transfers, whose speed is the link's",
                                    "is kernels so short that their launches dominate",
                                    "is kernels whose grids are too small to fill it",
                                    "is kernels that follow memory bandwidth, not units"};
  const std::vector<double> times{big.unobserved, big.transfers_alone, big.short_kernels,
                                  big.small_grids, bandwidth < units ? big.memory_bound : 0};
  Ids order = all_ids(times);
  sort_by_weight(order, times);
  const double run = on_big.front()[Alignment::whole_run].time;
  for (const std::size_t cause : order) {
    if (times[cause] < run / 10) break;
    sentences.push_back(fmt::format("On it, {} ({} of the run) {}.", as_time(times[cause]),
                                    as_percent(ratio(times[cause], run)), causes[cause]));
  }
}

/// The whole run's proven speed-up, or else the largest of a region's. Empty if there is none.
inline std::string speed_up_sentence(const Diff& diff, Quote quote) {
  if (!diff.knows_noise() || diff.verdict == Verdict::fail) return {};
  std::optional<std::size_t> best;
  for (std::size_t id = 0; id < diff.regions.size(); ++id) {
    const Difference& region = diff.regions[id];
    if (region.change == Change::slower && best != Alignment::whole_run) return {};
    if (region.change != Change::faster || region.next <= 0 || best == Alignment::whole_run)
      continue;
    if (!best || region.growth() < diff.regions[*best].growth()) best = id;
  }
  if (!best) return {};
  return fmt::format(
      "Faster: {} is {:.2f}x as fast.",
      best == Alignment::whole_run ? "the whole run" : label_of(diff.tree, *best, quote),
      diff.regions[*best].base / diff.regions[*best].next);
}

inline std::string verdict_sentence(const Diff& diff) {
  if (!diff.settings.threshold) return {};
  const std::string threshold = fmt::format("{:g}%", 100 * *diff.settings.threshold);
  const bool is_noisy = diff.awaits_runs();
  const auto alike = [&](const Difference& region) {
    return region.verdict == diff.verdict && !(is_noisy && region.clocks_differ);
  };
  const auto count = static_cast<std::uint64_t>(
      std::count_if(diff.regions.begin() + 1, diff.regions.end(), alike));
  const std::string subject = count > 0 ? counted(count, "region") : "the whole run";
  switch (diff.verdict) {
    case Verdict::pass: return fmt::format("Pass: nothing got more than {} slower.", threshold);
    case Verdict::fail:
      return fmt::format("Regression: {} got more than {} slower.", subject, threshold);
    default:
      if (!is_noisy) return fmt::format("Inconclusive: {} could not be compared.", subject);
      return fmt::format(
          "Inconclusive: noise hides whether {} got more than {} slower. More runs would tell.",
          subject, threshold);
  }
}

inline Words summary_of(const Diff& diff, Quote quote) {
  const Difference& whole = diff.regions[Alignment::whole_run];
  std::string change = whole.ratio.estimate ? ", " + as_change(*whole.ratio.estimate) : "";
  if (diff.knows_noise() && whole.change == Change::none) change += ", within the noise";
  Words sentences{fmt::format("The whole run went from {} ({}) to {} ({}){}.", as_time(whole.base),
                              counted(diff.base.size(), "run"), as_time(whole.next),
                              counted(diff.next.size(), "run"), change)};
  if (diff.blame) {
    const Difference& culprit = diff.regions[*diff.blame];
    const bool is_own = culprit.own_growth >= culprit.growth() / 2;
    const std::string where = *diff.blame != Alignment::whole_run
                                  ? label_of(diff.tree, *diff.blame, quote)
                              : is_own ? "time outside any region"
                                       : "the whole run";
    sentences.push_back(fmt::format("To blame: {}, {}{}.", where, as_growth(culprit.growth()),
                                    is_own ? "" : ", spread over its children"));
  }
  if (!diff.functions.empty() && diff.functions[0].next > diff.functions[0].base) {
    const FunctionChange& worst = diff.functions[0];
    sentences.push_back(fmt::format("The function that slowed most: {}, about {} of CPU time.",
                                    label_of(worst, quote), as_growth(worst.next - worst.base)));
  }
  const auto differs = [&diff](std::size_t id) { return diff.regions[id].clocks_differ; };
  explain_other_clocks(some_labels(diff.tree, quote, differs), sentences);
  explain_bigger_gpu(diff.base, diff.next, quote, sentences);
  return sentences;
}

/// Whether runs that are taken for repeats of each other differ in a condition that perfscope
/// records.
inline void note_mixed_runs(const Runs& runs, std::string_view which, Words& notes) {
  for (const auto& [key, what] : {std::pair("build_id", "builds"),
                                  {"arguments_hash", "arguments"},
                                  {"threads", "numbers of threads"},
                                  {"ranks", "numbers of ranks"}}) {
    if (values_in(runs, key).size() > 1)
      notes.push_back(
          fmt::format("The runs {} had different {}. Are some left from earlier?", which, what));
  }
}

inline void note_conditions(const Diff& diff, Quote quote, Words& notes) {
  const std::map<std::string, const char*> known{{"cpu", "on different hardware: the CPU"},
                                                 {"gpu", "on different hardware: the GPU"},
                                                 {"threads", "differently: the number of threads"},
                                                 {"ranks", "differently: the number of ranks"}};
  const auto shown = [quote](std::set<std::string> values) {
    if (values.erase("") > 0) values.insert("none recorded");
    return quote(listed(values));
  };
  std::map<std::string, std::string> all = diff.base.front().conditions;
  all.insert(diff.next.front().conditions.begin(), diff.next.front().conditions.end());
  constexpr std::size_t most = 8;
  std::size_t others = 0;
  for (const auto& [key, value] : all) {
    const std::set<std::string> before = values_in(diff.base, key);
    const std::set<std::string> now = values_in(diff.next, key);
    // Another tool's file lacks much, which is no difference. A run that names no GPU used none.
    const std::set<std::string> none{""};
    const bool is_unknown = key != "gpu" && (before == none || now == none);
    if (before == now || is_unknown || key == "build_id") continue;
    if (key == "arguments_hash") {
      if (before.count("") + now.count("") == 0)
        notes.emplace_back("The two sides ran with different arguments.");
    } else if (known.count(key) > 0) {
      notes.push_back(fmt::format("The two sides ran {} was {}, and is now {}.", known.at(key),
                                  shown(before), shown(now)));
    } else if (before.size() + now.size() == 2 &&
               ++others <= most) {  // A value that varies is a result.
      notes.push_back(
          fmt::format("The two sides differ in their metadata: {} was {}, and is now {}.",
                      quote(key), shown(before), shown(now)));
    }
  }
  note_mixed_runs(diff.base, "of the base", notes);
  note_mixed_runs(diff.next, "of the new side", notes);
}

inline Words notes_of(const Diff& diff, Quote quote) {
  Words notes;
  if (!diff.knows_noise()) {
    notes.push_back(
        fmt::format("With one run on {} side, the noise between runs is unknown. Record several "
                    "with `perfscope run --repeat`.",
                    diff.base.size() == diff.next.size() ? "each" : "one"));
  }
  note_conditions(diff, quote, notes);
  if (diff.leaves_out_preemption)
    notes.emplace_back("Other work shared the cores. The times leave out waiting for it.");
  if (diff.base.front().mpi_start_up + diff.next.front().mpi_start_up > 0)
    notes.emplace_back("The times leave out MPI's start-up.");
  const std::string enqueued = some_labels(diff.tree, quote, [&diff](std::size_t id) {
    return clocks_of(diff.base, diff.next, id) == std::set{TimeSource::enqueueing};
  });
  if (!enqueued.empty())
    notes.push_back(fmt::format(
        "No run has device time for {}, so only the time to enqueue is compared.", enqueued));
  notes.push_back(fmt::format("Changes of less than {} are ignored.", as_time(diff.least_change)));
  return notes;
}

inline Words diff_row(const Diff& diff, std::size_t id, Quote quote) {
  const Difference& region = diff.regions[id];
  const statistics::Ratio& ratio = region.ratio;
  std::string interval;
  if (diff.knows_noise() && ratio.estimate)
    interval =
        fmt::format("{:+.0f}% {}", 100 * (ratio.low - 1),
                    ratio.high ? fmt::format("to {:+.0f}%", 100 * (*ratio.high - 1)) : "or more");
  return {label_of(diff.tree, id, quote),
          region.change == Change::appeared ? "" : as_time(region.base),
          region.change == Change::vanished ? "" : as_time(region.next),
          ratio.estimate         ? as_change(*ratio.estimate)
          : region.clocks_differ ? "other clock"
                                 : "",
          interval,
          region.verdict == Verdict::fail           ? "FAIL"
          : region.verdict == Verdict::inconclusive ? "?"
                                                    : ""};
}

/// A table of the largest changes of one kind. `Change::none` lists the regions that have not
/// passed.
inline void describe_changes(const Diff& diff, Change change, Document& document) {
  constexpr std::size_t max_rows = 20;
  const bool is_structural = change == Change::appeared || change == Change::vanished;
  Ids ids;
  std::vector<double> sizes(diff.regions.size());
  for (std::size_t id = 0; id < diff.regions.size(); ++id) {
    const Difference& region = diff.regions[id];
    if (region.change != change || (change == Change::none && region.verdict == Verdict::pass))
      continue;
    if (is_structural && diff.regions[*diff.tree.regions()[id].parent].change == change) continue;
    ids.push_back(id);
    sizes[id] = std::abs(region.growth());
  }
  sort_by_weight(ids, sizes);
  std::stable_partition(ids.begin(), ids.end(), [&diff](std::size_t id) {
    return diff.regions[id].verdict == Verdict::fail;
  });

  Table table({std::string(change == Change::none ? "undecided" : name_of(change)), "base", "new",
               "change", "interval", "gate"});
  for (std::size_t i = 0; i < std::min(ids.size(), max_rows); ++i)
    table.add_row(diff_row(diff, ids[i], document.quote()));
  if (ids.size() > max_rows)
    table.add_row({fmt::format("({} more)", ids.size() - max_rows), "", "", "", "", ""});
  document.table(table);
}

inline void describe_functions(const Diff& diff, Document& document) {
  constexpr std::size_t max_rows = 10;
  Table table({"sampled function", "base", "new", "change"});
  for (std::size_t i = 0; i < diff.functions.size(); ++i) {
    const FunctionChange& function = diff.functions[i];
    if (i >= max_rows / 2 && i + max_rows / 2 < diff.functions.size()) continue;
    table.add_row({label_of(function, document.quote()), '~' + as_time(function.base),
                   '~' + as_time(function.next), as_growth(function.next - function.base)});
  }
  document.table(table);
}

/// Of the regions that have one change, the innermost is named: the others only inherit it.
inline void describe_figures(const Diff& diff, Document& document) {
  constexpr std::size_t max_rows = 20;
  std::set<std::tuple<std::size_t, std::string, double>> inherited;
  for (const FigureChange& each : diff.figures) {
    if (const auto parent = diff.tree.regions()[each.id].parent)
      inherited.insert({*parent, each.name, each.next - each.base});
  }
  Table table({"other figure", "base", "new"});
  for (const FigureChange& each : diff.figures) {
    if (table.rows() > max_rows || inherited.count({each.id, each.name, each.next - each.base}) > 0)
      continue;
    table.add_row(
        {label_of(diff.tree, each.id, document.quote()) + ": " + document.quote()(each.name),
         detail::spelt(each.base, each.unit), detail::spelt(each.next, each.unit)});
  }
  document.table(table);
}

inline void describe_diff(const Diff& diff, Document& document) {
  if (const std::string faster = speed_up_sentence(diff, document.quote()); !faster.empty())
    document.paragraph(faster, Tone::good);
  if (diff.settings.threshold) {
    document.paragraph(verdict_sentence(diff), diff.verdict == Verdict::pass   ? Tone::good
                                               : diff.verdict == Verdict::fail ? Tone::bad
                                                                               : Tone::doubtful);
  }
  for (const std::string& sentence : summary_of(diff, document.quote()))
    document.paragraph(sentence);
  for (const Change change :
       {Change::slower, Change::faster, Change::appeared, Change::vanished, Change::none})
    describe_changes(diff, change, document);
  describe_functions(diff, document);
  describe_figures(diff, document);
  for (const std::string& note : notes_of(diff, document.quote()))
    document.paragraph("note: " + note);
}

inline void fill_diff(const Diff& diff, Sink& out, detail::JsonIn place) {
  JsonFields json(out, place);
  json.start("perfscope-diff");
  const auto if_gated = [&diff](Verdict verdict) {
    return diff.settings.threshold ? std::optional(verdict) : std::nullopt;
  };
  const auto if_known = [&diff](std::optional<double> bound) {
    return diff.knows_noise() ? bound : std::nullopt;
  };
  Words summary = summary_of(diff, &PlainText::safe);
  if (diff.settings.threshold) summary.insert(summary.begin(), verdict_sentence(diff));
  if (const std::string faster = speed_up_sentence(diff, &PlainText::safe); !faster.empty())
    summary.insert(summary.begin(), faster);
  json.field("verdict", if_gated(diff.verdict)).field("threshold", diff.settings.threshold);
  json.field("base_runs", diff.base.size()).field("new_runs", diff.next.size());
  json.field("blame", diff.blame)
      .field("summary", summary)
      .field("notes", notes_of(diff, &PlainText::safe));
  json.objects("regions", diff.regions.size(), [&](std::size_t id) {
    const Difference& region = diff.regions[id];
    const auto unless = [&region](Change change, double time) {
      return region.change == change ? std::nullopt : std::optional(time);
    };
    json.identity(id, diff.tree.regions()[id])
        .field("change", name_of(region.change))
        .field("verdict", if_gated(region.verdict));
    json.time("base_ns", unless(Change::appeared, region.base))
        .time("new_ns", unless(Change::vanished, region.next));
    json.time("own_change_ns", region.own_growth).field("ratio", region.ratio.estimate);
    json.field("ratio_low",
               if_known(region.ratio.estimate ? std::optional(region.ratio.low) : std::nullopt));
    json.field("ratio_high", if_known(region.ratio.high));
    if (region.clocks_differ) json.field("clocks_differ", true);
  });
  json.objects("functions", diff.functions.size(), [&](std::size_t i) {
    const FunctionChange& function = diff.functions[i];
    json.field("name", function.name).field("place", function.place);
    json.time("base_ns", function.base).time("new_ns", function.next);
  });
  json.objects("figures", diff.figures.size(), [&](std::size_t i) {
    const FigureChange& figure = diff.figures[i];
    json.field("id", figure.id).field("name", figure.name).field("unit", figure.unit);
    json.field("base", figure.base).field("new", figure.next);
  });
  json.finish();
}

}  // namespace perfscope::tool

#endif
