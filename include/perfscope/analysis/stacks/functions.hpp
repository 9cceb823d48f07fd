// Where sampled time goes, by function and by line.

#ifndef PERFSCOPE_ANALYSIS_STACKS_FUNCTIONS_HPP
#define PERFSCOPE_ANALYSIS_STACKS_FUNCTIONS_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace analysis {

/// One that could not be named goes by its module.
inline std::string name_of(const Function& function) {
  return function.name.empty() ? detail::concatenate('(', base_name(function.module), ')')
                               : function.name;
}

struct Line {
  bool operator<(const Line& other) const {
    return std::tie(file, number) < std::tie(other.file, other.number);
  }

  /// As in "solve.cpp:12". Empty if it is not known.
  [[nodiscard]] std::string text() const {
    return number > 0 ? detail::concatenate(base_name(file), ':', number) : "";
  }

  std::string_view file;
  std::uint64_t number = 0;
};

/// A function as the compiler emitted it, with all that was inlined into it.
struct HotFunction {
  /// Its hottest line, or else its module.
  [[nodiscard]] std::string place() const {
    const auto hottest =
        std::max_element(lines.begin(), lines.end(),
                         [](const auto& a, const auto& b) { return a.second < b.second; });
    if (hottest != lines.end()) return hottest->first.text();
    return std::string(is_named_by_offset(name) || name[0] == '(' ? "" : base_name(module));
  }

  /// Half the width of the 95% interval of `self`, when all the samples amount to `whole`.
  [[nodiscard]] double margin(double whole) const {
    if (samples <= 0 || whole <= self) return 0;
    return 1.96 * self * std::sqrt((1 - self / whole) / samples);
  }

  std::string name;
  std::string_view module;
  double self = 0;
  double inclusive = 0;  ///< A recursive call counts once.
  double samples = 0;    ///< Of `self`.
  std::map<Line, double> lines;
  std::vector<HotFunction>
      inlined;  ///< The parts of `self` that are the program's other functions.
};

/// Reads the frames of a profile, which must outlive it.
class Stacks {
 public:
  explicit Stacks(const Profile& source) : profile(source), functions(extras(source).functions) {
    std::map<std::pair<std::string, std::string_view>, std::size_t> ids;
    for (const Function& function : functions)
      groups_.push_back(
          ids.try_emplace({name_of(function), function.module}, ids.size()).first->second);
    detail::for_each_sampled(profile, [this](const Region*, const Sampled& sampled) {
      computing += detail::nanoseconds(computing_time(sampled));
      system += detail::nanoseconds(sampled.system);
    });
  }

  [[nodiscard]] double cpu_time() const { return computing + system; }

  [[nodiscard]] const Function& function_of(const Frame& frame) const {
    return functions[frame.function];
  }

  [[nodiscard]] Line line_of(const Frame& frame) const {
    return {function_of(frame).file, frame.line};
  }

  /// The frame that `id` was inlined into, or itself.
  [[nodiscard]] std::size_t emitted(const std::vector<Frame>& frames, std::size_t id) const {
    while (function_of(frames[id]).inlined && frames[id].parent) id = *frames[id].parent;
    return id;
  }

  /// The innermost of the inlined frames at `id` that is the program's own.
  [[nodiscard]] std::size_t own_code(const std::vector<Frame>& frames, std::size_t id) const {
    while (function_of(frames[id]).inlined && frames[id].parent &&
           (frames[id].line == 0 || is_library_source(function_of(frames[id]).file)))
      id = *frames[id].parent;
    return id;
  }

  /// By falling self time.
  [[nodiscard]] std::vector<HotFunction> hot_in(const std::vector<const Sampled*>& places) const {
    std::map<std::size_t, HotFunction> by_group;
    for (const Sampled* place : places) add(place->frames, by_group);
    std::vector<HotFunction> all;
    all.reserve(by_group.size());
    const auto is_hotter = [](const HotFunction& a, const HotFunction& b) {
      return a.self > b.self;
    };
    for (auto& [group, function] : by_group) {
      std::stable_sort(function.inlined.begin(), function.inlined.end(), is_hotter);
      all.push_back(std::move(function));
    }
    std::stable_sort(all.begin(), all.end(), is_hotter);
    return all;
  }

  [[nodiscard]] std::vector<HotFunction> hot_anywhere() const {
    std::vector<const Sampled*> places;
    detail::for_each_sampled(
        profile, [&places](const Region*, const Sampled& sampled) { places.push_back(&sampled); });
    return hot_in(places);
  }

  /// The same tree with one frame for all the lines of a function. Its parents come first.
  [[nodiscard]] std::vector<Frame> by_function(const Sampled& sampled) const {
    FrameTree tree;
    std::map<std::size_t, std::size_t> first_of_group;
    tree.add_all(sampled.frames, [&](Frame frame) {
      frame.function =
          first_of_group.try_emplace(groups_[frame.function], frame.function).first->second;
      frame.line = frame.offset = 0;
      return tree.add(frame);
    });
    return tree.sorted();
  }

  const Profile& profile;
  const std::vector<Function>& functions;
  double computing = 0;  ///< Summed over regions, threads and ranks.
  double system = 0;

 private:
  void add(const std::vector<Frame>& frames, std::map<std::size_t, HotFunction>& by_group) const {
    const std::vector<double> times = inclusive_times(frames);
    std::vector<std::size_t> open;  // The path to the frame at hand.
    std::map<std::size_t, std::size_t> times_open;
    const auto group_of = [&](std::size_t id) {
      return groups_[frames[emitted(frames, id)].function];
    };
    for (std::size_t id = 0; id < frames.size(); ++id) {
      for (; !open.empty() && open.back() != frames[id].parent; open.pop_back())
        --times_open[group_of(open.back())];
      open.push_back(id);
      const auto [entry, is_new] = by_group.try_emplace(group_of(id));
      HotFunction& hot = entry->second;
      if (is_new) {
        hot.name = name_of(function_of(frames[id]));
        hot.module = function_of(frames[id]).module;
      }
      if (times_open[entry->first]++ == 0) hot.inclusive += times[id];
      if (frames[id].samples == 0) continue;
      const Frame& own = frames[own_code(frames, id)];
      add_self(hot, frames[id], own);
      if (!function_of(own).inlined) continue;
      const std::string& name = function_of(own).name;
      auto part = std::find_if(hot.inlined.begin(), hot.inlined.end(),
                               [&name](auto& each) { return each.name == name; });
      HotFunction& inlined = part != hot.inlined.end() ? *part : hot.inlined.emplace_back();
      inlined.name = name;
      add_self(inlined, frames[id], own);
    }
  }

  void add_self(HotFunction& hot, const Frame& sampled, const Frame& own) const {
    hot.self += detail::nanoseconds(sampled.time);
    hot.samples += static_cast<double>(sampled.samples);
    if (own.line > 0) hot.lines[line_of(own)] += detail::nanoseconds(sampled.time);
  }

  std::vector<std::size_t> groups_;  // Equal for the functions of one name and module.
};

// The names under which formats list the time that is in no function.
inline constexpr const char* in_system = "(operating system)";
inline constexpr const char* while_blocked = "(blocked)";
inline constexpr const char* sampled_topic = "sampled";

/// For formats that have no place for stacks: each function becomes a region beneath its caller or
/// its scope. It has no calls, so that the scopes' times still add up, and its own are metrics.
inline Profile with_functions_as_regions(const Profile& profile) {
  const Stacks stacks(profile);
  Profile whole = profile;
  whole.regions.clear();
  const auto add = [&whole](std::optional<std::size_t> parent, std::string name, Duration self,
                            double total) {
    Region& region = whole.regions.emplace_back();
    region.id = whole.regions.size() - 1;
    region.parent = parent;
    region.name = std::move(name);
    region.kind = Kind::function;
    for (const auto& [key, time] :
         {std::pair("self_ns", detail::nanoseconds(self)), {"total_ns", total}})
      region.metrics.push_back({sampled_topic, key, Unit::nanoseconds, Merge::sum,
                                static_cast<std::uint64_t>(std::min(time, 9e18))});
  };
  const auto add_functions = [&](const Sampled* sampled, std::optional<std::size_t> parent) {
    if (sampled == nullptr) return;
    const std::vector<Frame> frames = stacks.by_function(*sampled);
    const std::vector<double> totals = inclusive_times(frames);
    const std::size_t first = whole.regions.size();
    for (std::size_t id = 0; id < frames.size(); ++id)
      add(frames[id].parent ? first + *frames[id].parent : parent,
          name_of(stacks.function_of(frames[id])), frames[id].time, totals[id]);
    for (const auto& [name, time] :
         {std::pair(in_system, sampled->system), {while_blocked, sampled->blocked}}) {
      if (time.count() > 0) add(parent, name, time, detail::nanoseconds(time));
    }
  };
  std::vector<std::size_t> ids;
  for (const Region& region : profile.regions) {
    ids.push_back(whole.regions.size());
    Region& copy = whole.regions.emplace_back(region);
    copy.id = ids.back();
    if (region.parent) copy.parent = ids[*region.parent];
    add_functions(sampled_in(profile, &region), ids.back());
  }
  add_functions(sampled_in(profile, nullptr), std::nullopt);
  return whole;
}

}  // namespace analysis
PERFSCOPE_END_PRIVATE

#endif
