// A scaling study for people and for scripts.
#ifndef PERFSCOPE_TOOLS_FORMATS_SCALING_HPP
#define PERFSCOPE_TOOLS_FORMATS_SCALING_HPP

#include <string>

#include "analysis.hpp"
#include "formats/common.hpp"
#include "formats/diff.hpp"

namespace perfscope::tool {

inline constexpr std::string_view ideal_names[] = {"strong",    "weak",  "linear",
                                                   "quadratic", "cubic", "none"};

/// Points out what differs between the runs besides the key.
inline void note_other_conditions(const Scaling& scaling, Quote quote, Words& sentences) {
  std::set<std::string> differing;
  for (const auto& [key, first] : scaling.points.front().runs.front().conditions) {
    // The key's own value is often given as an argument.
    if (key == scaling.key || key == "arguments_hash" || key == "build_id") continue;
    for (const Point& point : scaling.points) {
      const std::set<std::string> values = values_in(point.runs, key);
      if (values.size() == 1 && *values.begin() != first) differing.insert(quote(key));
    }
  }
  if (!differing.empty())
    sentences.push_back(
        fmt::format("Besides {}, the runs differ in {}.", quote(scaling.key), listed(differing)));
  const auto arguments = [](const Point& point) { return values_in(point.runs, "arguments_hash"); };
  if ((scaling.key == "threads" || scaling.key == "ranks") &&
      arguments(scaling.points.front()) != arguments(scaling.points.back()))
    sentences.emplace_back("The runs had different arguments, so their inputs may differ.");
  for (const Point& point : scaling.points)
    note_mixed_runs(point.runs, fmt::format("at {} = {}", quote(scaling.key), quote(point.label)),
                    sentences);
}

inline std::optional<double> efficiency_at(const Point& point, std::size_t which) {
  return mean_figure(point.runs, {Alignment::whole_run, efficiency_names[which]});
}

/// Names the factor of the parallel efficiency that falls most as the job grows.
inline void explain_efficiency(const Scaling& scaling, Quote quote, Words& sentences) {
  enum Which : std::uint8_t { parallel, load_balance, communication, serial_share };
  const Point& last = scaling.points.back();
  for (const Point& point : scaling.points) {
    const RegionInRun run = point.runs.front()[Alignment::whole_run];
    if (run.preempted < run.time / 5) continue;
    sentences.push_back(
        fmt::format("At {} = {}, the program waited for a core for {} of the run, so its losses "
                    "may not be its own. Run it again on free cores.",
                    quote(scaling.key), quote(point.label), as_percent(run.preempted / run.time)));
    return;
  }
  if (!efficiency_at(last, parallel) ||
      (scaling.ideal != Ideal::strong && scaling.ideal != Ideal::weak))
    return;
  // A run with one rank and one thread may have none, and loses nothing.
  const auto at_first = [&scaling](Which which) {
    return efficiency_at(scaling.points.front(), which).value_or(1);
  };
  const auto at_last = [&last](Which which) { return efficiency_at(last, which).value_or(0); };
  const auto loss = [&](Which which) { return at_first(which) - at_last(which); };
  const Which lost = loss(load_balance) > loss(communication) ? load_balance : communication;
  if (loss(parallel) < 0.05) {
    const Standing whole = scaling.standing(Alignment::whole_run, scaling.points.size() - 1);
    if (whole.efficiency.value_or(1) < Scaling::least_efficiency)
      sentences.emplace_back(
          "The parallel efficiency holds, so the computing itself gets slower: look at memory "
          "bandwidth, shared cores and repeated work.");
    return;
  }
  const bool is_serial = lost == load_balance && at_last(serial_share) > loss(load_balance);
  sentences.push_back(fmt::format(
      "As the value of {} grows, {} falls from {} to {}{}.", quote(scaling.key),
      efficiency_names[lost], as_percent(at_first(lost)), as_percent(at_last(lost)),
      is_serial ? fmt::format(", as {} of the run is serial", as_percent(at_last(serial_share)))
                : ""));
}

inline constexpr std::string_view all_scale =
    "No region that takes much of the time stops scaling.";

inline Words summary_of(const Scaling& scaling, Quote quote) {
  constexpr const char* ideals[] = {
      "Ideally, twice the {} takes half the time (--ideal strong).",
      "Ideally, time does not depend on {} (--ideal weak).",
      "Ideally, twice the {} takes twice the time (--ideal linear).",
      "Ideally, twice the {} takes 4 times the time (--ideal quadratic).",
      "Ideally, twice the {} takes 8 times the time (--ideal cubic).",
      "Speed-ups are against the first {}."};
  const std::string key = quote(scaling.key);
  Words sentences{fmt::format(fmt::runtime(ideals[static_cast<std::size_t>(scaling.ideal)]), key)};
  explain_efficiency(scaling, quote, sentences);
  const std::string last = quote(scaling.points.back().label);
  for (const Stall& stall : scaling.stalls) {
    const Standing standing = scaling.standing(stall.id, scaling.points.size() - 1);
    const std::string figure = standing.efficiency ? as_percent(*standing.efficiency) + " efficient"
                               : standing.speed_up
                                   ? fmt::format("{:.2f}x as fast", *standing.speed_up)
                                   : "new";
    sentences.push_back(
        fmt::format("{} stops scaling at {} = {}: at {} it is {}, and {} {}.",
                    stall.id == Alignment::whole_run ? "Time outside any region"
                                                     : label_of(scaling.tree, stall.id, quote),
                    key, quote(scaling.points[stall.point].label), last, figure,
                    scaling.ideal == Ideal::none ? "takes" : "loses", as_time(stall.loss)));
  }
  if (scaling.stalls.empty()) sentences.emplace_back(all_scale);
  const auto differs = [&scaling](std::size_t id) {
    for (std::size_t point = 0; point < scaling.points.size(); ++point) {
      if (!scaling.is_comparable(id, point)) return true;
    }
    return false;
  };
  explain_other_clocks(some_labels(scaling.tree, quote, differs), sentences);
  for (const Point& point : scaling.points)
    explain_bigger_gpu(scaling.points.front().runs, point.runs, quote, sentences);
  note_other_conditions(scaling, quote, sentences);
  return sentences;
}

inline void describe_scaling(const Scaling& scaling, Document& document) {
  constexpr std::size_t max_regions = 15;
  const Quote quote = document.quote();
  const Words summary = summary_of(scaling, quote);
  for (const std::string& sentence : summary)
    document.paragraph(sentence, &sentence == summary.data() ? Tone::plain
                                 : sentence == all_scale     ? Tone::good
                                                             : Tone::doubtful);

  Words points{"whole run"};
  for (const Point& point : scaling.points) points.push_back(quote(point.label));
  Table efficiencies(std::move(points));
  for (std::size_t which = 0; which < std::size(efficiency_names); ++which) {
    Words row{efficiency_names[which]};
    for (const Point& point : scaling.points)
      row.push_back(detail::spelt(efficiency_at(point, which), Unit::fraction));
    if (!row.back().empty()) efficiencies.add_row(std::move(row));
  }
  document.table(efficiencies);

  std::vector<double> times(scaling.tree.regions().size());
  for (std::size_t id = 0; id < times.size(); ++id)
    times[id] = mean_time(scaling.points.back().runs, id);
  Ids ids = all_ids(times);
  sort_by_weight(ids, times);
  ids.resize(std::min(ids.size(), max_regions));
  std::sort(ids.begin(), ids.end());

  const auto write = [&](const char* title, std::optional<double> Standing::*figure,
                         std::string (*spell)(double)) {
    Words headings{title};
    for (const Point& point : scaling.points) headings.push_back(quote(point.label));
    Table table(std::move(headings));
    for (const std::size_t id : ids) {
      Words row{label_of(scaling.tree, id, quote)};
      for (std::size_t point = 0; point < scaling.points.size(); ++point) {
        const std::optional<double> value = scaling.standing(id, point).*figure;
        row.push_back(value ? spell(*value) : "");
      }
      table.add_row(std::move(row));
    }
    document.table(table);
  };
  write("time", &Standing::time, &as_time);
  write("speed-up", &Standing::speed_up,
        [](double factor) { return fmt::format("{:.2f}x", factor); });
  if (scaling.ideal != Ideal::none) write("efficiency", &Standing::efficiency, &as_percent);
  if (times.size() > ids.size())
    document.paragraph(fmt::format(
        "These are the {} longest. JSON and HTML output hold all regions.", ids.size()));
}

inline void fill_scaling(const Scaling& scaling, Sink& out, detail::JsonIn place) {
  JsonFields json(out, place);
  json.start("perfscope-scaling");
  json.field("key", scaling.key)
      .field("ideal", ideal_names[static_cast<std::size_t>(scaling.ideal)]);
  json.field("summary", summary_of(scaling, &PlainText::safe));
  json.objects("points", scaling.points.size(), [&](std::size_t i) {
    json.field("value", scaling.points[i].label).field("runs", scaling.points[i].runs.size());
    json.field("ideal_speed_up", scaling.ideal == Ideal::none
                                     ? std::nullopt
                                     : std::optional(scaling.ideal_speed_up(i)));
    constexpr const char* keys[] = {"parallel", "load_balance", "communication", "serial_share"};
    if (!efficiency_at(scaling.points[i], 0)) return;
    json.key("efficiency").open('{');
    for (std::size_t which = 0; which < std::size(keys); ++which)
      json.field(keys[which], efficiency_at(scaling.points[i], which));
    json.close('}');
  });
  json.objects("stalls", scaling.stalls.size(), [&](std::size_t i) {
    const Stall& stall = scaling.stalls[i];
    json.field("id", stall.id).field("point", stall.point).time("loss_ns", stall.loss);
  });
  json.objects("regions", scaling.tree.regions().size(), [&](std::size_t id) {
    json.identity(id, scaling.tree.regions()[id])
        .objects("points", scaling.points.size(), [&](std::size_t point) {
          const Standing standing = scaling.standing(id, point);
          json.time("time_ns", standing.time)
              .field("speed_up", standing.speed_up)
              .field("efficiency", standing.efficiency);
        });
  });
  json.finish();
}

}  // namespace perfscope::tool

#endif
