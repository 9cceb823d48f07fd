// Hardware counters, and the figures that follow from them.

#ifndef PERFSCOPE_EXPORTERS_TEXT_COUNTERS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_COUNTERS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/profile/counter_figures.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

/// `cell(text, region, column)` writes a figure. Rows with none are left out.
template <class Cell>
void write_counter_table(Page& page, const char* title, const std::vector<std::string>& headings,
                         Cell cell) {
  Table table(headings.size());
  table.add(title);
  for (const std::string& heading : headings) table.add(heading);
  for (const Row& row : page.rows) {
    Text all;
    for (std::size_t i = 0; row.region != nullptr && i < headings.size(); ++i)
      cell(all, *row.region, i);
    if (all.view().empty()) continue;
    table.add(page.label(*row.region));
    for (std::size_t i = 0; i < headings.size(); ++i) {
      Text text;
      cell(text, *row.region, i);
      page.add_cell(table, text.view());
    }
  }
  page.write(table);
}

inline void write_event_count(Text& out, const Profile& profile,
                              const std::vector<Counter>& counters, std::string_view event) {
  const std::optional<std::int64_t> count = find_count(counters, event);
  if (!count) return;
  for (const std::string& estimated : profile.estimated_counters) {
    if (estimated == event) out << column::estimate_mark;
  }
  write_count(out, static_cast<std::uint64_t>(*count));
}

inline void write_counters(Page& page) {
  const Profile& profile = page.profile;
  if (profile.regions.empty() || profile.regions[0].counters.empty()) return;

  std::vector<std::string> headings;
  for (const CounterFigure& figure : counter_figures)
    headings.push_back(concatenate(figure.heading));
  write_counter_table(page, "from counters", headings,
                      [&profile](Text& out, const Region& region, std::size_t i) {
                        const std::optional<double> value = counter_figures[i].of(region);
                        if (!value) return;
                        if (!profile.estimated_counters.empty()) out << column::estimate_mark;
                        switch (counter_figures[i].unit) {
                          case CounterFigure::Unit::ratio: out << three_digits(*value); break;
                          case CounterFigure::Unit::share: write_percent(out, *value); break;
                          case CounterFigure::Unit::flops_per_second:
                            write_quantity(out, *value, "FLOP/s");
                        }
                      });

  // A table for each two events, so that none is left out for want of room.
  const std::vector<Counter>& events = profile.regions[0].counters;
  for (std::size_t first = 0; first < events.size(); first += 2) {
    headings.clear();
    for (std::size_t i = first; i < first + 2 && i < events.size(); ++i) {
      headings.push_back(printable(events[i].event));
      headings.push_back(concatenate("self"));
    }
    write_counter_table(
        page, "counters", headings, [&](Text& out, const Region& region, std::size_t i) {
          write_event_count(out, profile, i % 2 == 0 ? region.counters : region.self_counters,
                            events[first + i / 2].event);
        });
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
