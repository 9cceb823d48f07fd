// The call tree.

#ifndef PERFSCOPE_EXPORTERS_TEXT_TREE_HPP
#define PERFSCOPE_EXPORTERS_TEXT_TREE_HPP

#include <cstddef>
#include <optional>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline void share(Text& out, const Row& row, const Profile& profile) {
  const std::optional<Duration>& time = row.region->host.wall;
  if (time && profile.elapsed.count() > 0)
    write_percent(out, seconds(*time) / seconds(profile.elapsed));
}

inline void self(Text& out, const Row& row, const Profile&) {
  if (!row.has_children || row.region->calls == 0) return;
  if (row.region->threads > 1) out << sum_mark;
  if (row.beneath->has_estimate) out << estimate_mark;
  write_duration(out, row.region->host.self);
}

inline void margin(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (times.margin && times.total.count() > 0)
    write_percent(out << "+-", seconds(*times.margin) / seconds(times.total));
}

template <std::optional<Duration> SubtreeTotals::*Member>
void beneath(Text& out, const Row& row, const Profile&) {
  if (row.beneath != nullptr && row.beneath->*Member) write_duration(out, *(row.beneath->*Member));
}

inline constexpr Column tree[] = {
    {"wall", &wall},
    {"sampled", &margin},
    {"share", &share},
    {"calls", &count<&Region::calls>},
    {"kernels", &beneath<&SubtreeTotals::kernels>},
    {"transfers", &beneath<&SubtreeTotals::transfers>},
    {"waiting", &beneath<&SubtreeTotals::waiting>},
    {"self", &self},
    {"first", &across_calls<&Times::first>},
    {"p50", &across_calls<&Times::p50>},
    {"p99", &across_calls<&Times::p99>},
    {"max", &across_calls<&Times::max>},
    {"p90", &across_calls<&Times::p90>},
    {"min", &across_calls<&Times::min>},
    {"stddev", &across_calls<&Times::stddev>},
};

}  // namespace column

/// The name, and whatever else tells the region from a plain scope.
inline std::string tree_label(const Page& page, const Region& region) {
  Text text;
  text << page.name(region.name);
  const bool only_launched = is_only_launched(region);
  if (region.direction) {
    text << " [" << in_words(*region.direction) << (only_launched ? ", launch]" : "]");
  } else if (region.kind != Kind::host && region.kind != Kind::mpi) {
    const std::string_view space = region.tag("space");
    text << " [" << (region.tag("internal").empty() ? "" : "internal ") << printable(space)
         << (space.empty() ? "" : " ") << (only_launched ? "launch" : to_string(region.kind))
         << ']';
  }
  return (text << (region.open_calls > 0 ? " (open)" : "")).take();
}

inline void write_tree(Page& page) {
  const Profile& profile = page.profile;
  if (profile.regions.empty()) return;
  Table table = Page::start_table("region", column::tree);
  const auto add = [&](const Row& row, std::string_view label) {
    constexpr std::size_t deepest_indent = 12;
    Text text;
    text.repeat(' ', 2 * (row.depth < deepest_indent ? row.depth : deepest_indent));
    if (row.depth > deepest_indent) text << '[' << row.depth + 1 << "] ";
    page.add_row(table, (text << label).view(), row, column::tree);
  };

  Region remainder;  // Rows that are no region have only a wall time.
  for (const Row& row : page.rows) {
    if (row.region != nullptr) {
      add(row, tree_label(page, *row.region));
    } else {
      remainder.host.wall = row.folded_time;
      remainder.host.wall_is_estimate = true;  // They may have run side by side.
      add({&remainder, row.depth}, concatenate('(', row.folded, " more)"));
    }
  }
  if (profile.outside && 1000 * profile.outside->count() >= profile.elapsed.count()) {
    remainder.host.wall = profile.outside;
    remainder.host.wall_is_estimate = false;
    add({&remainder}, "(outside any region)");
  }
  page.write(table);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
