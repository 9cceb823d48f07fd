// Sampled functions: the flat list, and the data of the HTML page.

#ifndef PERFSCOPE_TOOLS_FORMATS_FUNCTIONS_HPP
#define PERFSCOPE_TOOLS_FORMATS_FUNCTIONS_HPP

#include <algorithm>
#include <map>
#include <perfscope/exporters/functions.hpp>
#include <string>
#include <vector>

#include "formats/common.hpp"
#include "input/sources.hpp"

namespace perfscope::tool {

inline void describe_hot_functions(const Stacks& stacks, std::size_t most, const Sink& out,
                                   Document& document) {
  detail::FunctionRows rows(stacks, "sampled function", out.layout);
  for (const HotFunction& hot : stacks.hot_anywhere()) {
    if (rows.table.rows() > most || hot.samples <= 0) break;
    rows.add("", hot);
  }
  if (stacks.system > stacks.cpu_time() / 100) rows.add("", in_system, stacks.system);
  document.table(rows.table);
}

/// The call tree beneath each region, for the flame graph and the callers view.
inline void fill_calls(const Stacks& stacks, JsonFields& json) {
  struct Call {
    std::optional<std::size_t> region, parent;
    std::string name;
    double total;
  };
  std::vector<Call> calls;
  const double least = stacks.cpu_time() / 5000;
  detail::for_each_sampled(stacks.profile, [&](const Region* region, const Sampled& sampled) {
    const std::optional<std::size_t> id =
        region != nullptr ? std::optional(region->id) : std::nullopt;
    const std::vector<Frame> frames = stacks.by_function(sampled);
    const std::vector<double> totals = inclusive_times(frames);
    std::vector<std::optional<std::size_t>> ids(frames.size());
    for (std::size_t i = 0; i < frames.size(); ++i) {
      if (totals[i] <= least) continue;
      ids[i] = calls.size();
      calls.push_back({id, frames[i].parent ? ids[*frames[i].parent] : std::nullopt,
                       name_of(stacks.function_of(frames[i])), totals[i]});
    }
    for (const auto& [name, time] :
         {std::pair(in_system, sampled.system), {while_blocked, sampled.blocked}}) {
      if (nanoseconds(time) > least) calls.push_back({id, {}, name, nanoseconds(time)});
    }
  });
  json.objects("calls", calls.size(), [&](std::size_t i) {
    json.field("region", calls[i].region)
        .field("parent", calls[i].parent)
        .field("name", calls[i].name);
    json.field("short_name", shortened(calls[i].name, 60)).time("total_ns", calls[i].total);
  });
}

/// A function's sampled lines. With a `source_folder` they have their text, and a few around them.
inline void fill_lines(const HotFunction& hot, const std::string& source_folder,
                       std::map<std::string_view, Words>& sources, JsonFields& json) {
  constexpr std::uint64_t context = 3;
  std::map<Line, double> lines = hot.lines;
  for (const auto& [line, time] : hot.lines) {
    const auto [entry, is_new] = sources.try_emplace(line.file);
    if (is_new && !source_folder.empty())
      entry->second = lines_of(find_source(source_folder, line.file));
    const std::uint64_t last = std::min<std::uint64_t>(line.number + context, entry->second.size());
    for (std::uint64_t number = std::max(line.number, context + 1) - context; number <= last;
         ++number)
      lines.try_emplace({line.file, number});
  }
  auto next = lines.begin();
  json.objects("lines", lines.size(), [&](std::size_t) {
    const auto& [line, time] = *next++;
    json.field("file", base_name(line.file)).field("line", line.number).time("time_ns", time);
    if (const Words& source = sources[line.file]; line.number <= source.size())
      json.field("text", std::string_view(source[line.number - 1]).substr(0, 300));
  });
}

inline void fill_functions(const Stacks& stacks, const std::string& source_folder,
                           JsonFields& json) {
  constexpr std::size_t most = 50;
  std::vector<HotFunction> hot = stacks.hot_anywhere();
  while (hot.size() > most || (!hot.empty() && hot.back().samples <= 0)) hot.pop_back();
  std::map<std::string_view, Words> sources;
  json.time("cpu_time_ns", stacks.cpu_time());
  json.objects("functions", hot.size(), [&](std::size_t i) {
    json.field("name", hot[i].name)
        .field("short_name", shortened(hot[i].name, 60))
        .field("place", hot[i].place());
    json.time("self_ns", hot[i].self).time("inclusive_ns", hot[i].inclusive);
    json.time("margin_ns", hot[i].margin(stacks.cpu_time()));
    fill_lines(hot[i], source_folder, sources, json);
  });
  fill_calls(stacks, json);
}

}  // namespace perfscope::tool

#endif
