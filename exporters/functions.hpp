// The tables of sampled functions. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FUNCTIONS_HPP
#define PERFSCOPE_EXPORTERS_FUNCTIONS_HPP

#include <algorithm>
#include <cstddef>
#include <map>
#include <perfscope/analysis/stacks/functions.hpp>
#include <string>

#include "document.hpp"
#include "tables.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

using analysis::HotFunction;
using analysis::Stacks;

/// As in "solve (main.cpp:12)", in at most `most` columns if the place allows.
inline std::string function_label(const HotFunction& hot, std::size_t most) {
  constexpr std::size_t least_for_name = 24;
  const std::string place =
      hot.place().empty() ? "" : concatenate(" (", printable(hot.place()), ')');
  const std::size_t for_name = std::max(most, place.size() + least_for_name) - place.size();
  return detail::shortened(printable(hot.name), for_name) + place;
}

/// Rows of a sampled time, and its share of all CPU time.
class FunctionRows {
 public:
  FunctionRows(const Stacks& stacks, std::string_view title, const TextLayout& layout)
      : table(title, ranks_in(stacks.profile)), whole_(stacks.cpu_time()), width_(layout.width) {}

  void add(std::string_view indent, const HotFunction& hot) {
    add(indent, function_label(hot, width_ - indent.size()), hot.self, hot.margin(whole_));
  }

  void add(std::string_view indent, std::string_view label, double time, Quantity margin = {},
           bool is_cpu_time = true) {
    Row& row = table.start_row(concatenate(indent, label));
    row.add_total("time", time, mark::estimated);
    row.add("of CPU", only_if(is_cpu_time, quotient(time, whole_)), Unit::fraction);
    row.add("error", quotient(margin, whole_), Unit::fraction, mark::plus_minus);
  }

  Table table;

 private:
  double whole_;
  std::size_t width_;
};

/// The functions of the regions that have most of the sampled time, or whose threads were blocked.
template <class Label>
Table hot_functions_table(const Stacks& stacks, const TextLayout& layout, Label label_of) {
  constexpr std::size_t most_regions = 6;
  const double least = stacks.cpu_time() / 100;
  const auto cpu_time = [](const Sampled& sampled) {
    return nanoseconds(computing_time(sampled)) + nanoseconds(sampled.system);
  };
  const double run = nanoseconds(stacks.profile.elapsed) * ranks_in(stacks.profile);
  std::multimap<double, const Region*, std::greater<>> places;
  for_each_sampled(stacks.profile, [&](const Region* region, const Sampled& sampled) {
    const double time = cpu_time(sampled) + nanoseconds(sampled.blocked);
    const bool is_mpi = region != nullptr && region->kind == Kind::mpi;
    if (!is_mpi && time > std::max(3 * least, run / 50)) places.emplace(time, region);
  });
  while (places.size() > most_regions) places.erase(std::prev(places.end()));

  FunctionRows rows(stacks, "hot functions, sampled", layout);
  const bool has_regions = !stacks.profile.regions.empty();
  const std::string_view indent = has_regions ? "  " : "";
  for (const auto& [weight, region] : places) {
    const Sampled& sampled = *sampled_in(stacks.profile, region);
    if (has_regions)
      rows.add("", region != nullptr ? label_of(*region) : outside_label, cpu_time(sampled));
    std::size_t left = weight > run / 2 ? 10 : 4;
    for (const HotFunction& hot : stacks.hot_in({&sampled})) {
      if (left-- == 0 || hot.self <= least) break;
      rows.add(indent, hot);
      for (std::size_t i = 0;
           i < std::min<std::size_t>(hot.inlined.size(), 3) && hot.inlined[i].self > 5 * least; ++i)
        rows.add(concatenate(indent, "  inlined: "), hot.inlined[i]);
    }
    if (nanoseconds(sampled.system) > std::max(least, weight / 50))
      rows.add(indent, analysis::in_system, nanoseconds(sampled.system));
    if (nanoseconds(sampled.blocked) > weight / 20)
      rows.add(indent, analysis::while_blocked, nanoseconds(sampled.blocked), {}, false);
  }
  return std::move(rows.table);
}

inline constexpr const char* cores_title = "time by kind of core";

inline void add_core_cells(Row& row, const Sampled* sampled) {
  if (sampled == nullptr || !(sampled->performance_cores || sampled->efficiency_cores)) return;
  const Duration fast = sampled->performance_cores.value_or(CoreUse()).time;
  const Duration slow = sampled->efficiency_cores.value_or(CoreUse()).time;
  row.add_total("performance", fast, mark::estimated);
  row.add_total("efficiency", slow, mark::estimated);
  row.add("on efficiency", quotient(slow, nanoseconds(fast) + nanoseconds(slow)), Unit::fraction);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
