// Joins the compiler's remarks to the sampled lines.

#ifndef PERFSCOPE_TOOLS_FORMATS_LOOPS_HPP
#define PERFSCOPE_TOOLS_FORMATS_LOOPS_HPP

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "input/remarks.hpp"
#include "input/sources.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

struct HotLoop {
  Line start;
  std::string function;
  const LoopRemark* remark = nullptr;
  double time = 0;       ///< With that of the functions that it calls.
  bool is_whole = true;  ///< Otherwise its source was not found, and `time` is of its first lines.
};

/// The last line that is indented beneath the loop's first. The remarks do not say where it ends.
inline std::uint64_t end_of_loop(const Words& source, std::uint64_t start) {
  const auto indent = [](std::string_view line) {
    std::size_t columns = 0;
    for (const char c : line.substr(0, line.find_first_not_of(" \t")))
      columns += c == '\t' ? 8 - columns % 8 : 1;
    return columns;
  };
  const std::size_t outer = indent(source[start - 1]);
  std::uint64_t last = start;
  for (std::uint64_t number = start + 1; number <= source.size(); ++number) {
    const std::string_view text = detail::trim(source[number - 1]);
    if (text.empty() || matches_one({"#*", "//*", "!*", "{*"}, text)) continue;
    if (indent(source[number - 1]) <= outer) break;
    last = number;
  }
  return last;
}

/// Whether `given`, as on a compiler's command line, can be the file at `whole`.
inline bool is_path_of(std::string_view whole, const std::string& given) {
  std::string ending = std::filesystem::path(given).lexically_normal();
  while (starts_with(ending, "../")) ending.erase(0, 3);
  if (!starts_with(ending, "/")) ending.insert(0, "/");
  return whole.size() >= ending.size() && whole.substr(whole.size() - ending.size()) == ending;
}

/// The innermost loops that have at least a hundredth of the CPU time, the hottest first.
inline std::vector<HotLoop> find_hot_loops(const Stacks& stacks, const LoopRemarks& remarks,
                                           const std::string& source_folder) {
  struct Extent {
    std::uint64_t last;
    HotLoop loop;
  };
  std::map<Line, Extent> extents;
  std::set<std::string_view> files;
  for (const Function& function : stacks.functions) files.insert(function.file);
  std::map<std::string, std::vector<std::string_view>> matches;
  std::map<std::string_view, Words> sources;
  for (const auto& [place, remark] : remarks) {
    const auto [entry, is_new] = matches.try_emplace(place.first);
    if (is_new)
      std::copy_if(
          files.begin(), files.end(), std::back_inserter(entry->second),
          [given = &place.first](std::string_view file) { return is_path_of(file, *given); });
    for (const std::string_view file : entry->second) {
      if (sources.count(file) == 0)
        sources[file] = lines_of(source_folder.empty() ? file : find_source(source_folder, file));
      const bool has_source = place.second <= sources[file].size();
      extents[{file, place.second}] = {has_source ? end_of_loop(sources[file], place.second)
                                                  : std::max(place.second, remark.last_line),
                                       {{file, place.second}, {}, &remark, 0, has_source}};
    }
  }
  const auto loop_at = [&extents](const Line& line) -> HotLoop* {
    auto after = extents.upper_bound(line);
    if (after == extents.begin() || std::prev(after)->first.file != line.file) return nullptr;
    Extent& extent = std::prev(after)->second;
    const bool is_outer = after != extents.end() && after->first.file == line.file &&
                          after->first.number <= extent.last;
    return line.number <= extent.last && !is_outer ? &extent.loop : nullptr;
  };

  detail::for_each_sampled(stacks.profile, [&](const Region*, const Sampled& sampled) {
    std::vector<HotLoop*> loops;  // The innermost that each frame is in.
    for (const Frame& frame : sampled.frames) {
      const Function& function = stacks.function_of(frame);
      HotLoop* loop = loop_at(stacks.line_of(frame));
      if (loop != nullptr) loop->function = name_of(function);
      // A loop that calls much of the program is no candidate, but one that calls exp is.
      if (loop == nullptr && frame.parent && (function.inlined || is_library_source(function.file)))
        loop = loops[*frame.parent];
      loops.push_back(loop);
      if (loop != nullptr) loop->time += nanoseconds(frame.time);
    }
  });
  std::vector<HotLoop> hot;
  for (auto& [start, extent] : extents) {
    if (extent.loop.time > stacks.cpu_time() / 100) hot.push_back(std::move(extent.loop));
  }
  std::stable_sort(hot.begin(), hot.end(), [](auto& a, auto& b) { return a.time > b.time; });
  return hot;
}

inline Words describe_loops(const Stacks& stacks, const std::vector<HotLoop>& loops) {
  constexpr std::size_t most = 10;
  Words sentences;
  for (const HotLoop& loop : loops) {
    if (sentences.size() == most) break;
    const LoopRemark& remark = *loop.remark;
    sentences.push_back(detail::printable(
        fmt::format("The loop at {}, in {}, is {} {:.0f}% of the CPU time and was {}.",
                    loop.start.text(), shortened(loop.function, 48),
                    loop.is_whole ? "about" : "at least", 100 * loop.time / stacks.cpu_time(),
                    remark.is_vectorised    ? "vectorised"
                    : remark.reason.empty() ? "not vectorised; the compiler gives no reason"
                                            : "not vectorised, because: " + remark.reason)));
  }
  if (sentences.empty())
    sentences.emplace_back(
        "No hot line is in a loop that the compiler tried to vectorise. That needs -g, and -O3 or "
        "-ftree-vectorize before gcc 12.");
  return sentences;
}

}  // namespace perfscope::tool

#endif
