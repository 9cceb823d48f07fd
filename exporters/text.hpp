// The report for people: the tree, then a section for each topic that the profile has data on.

#ifndef PERFSCOPE_EXPORTERS_TEXT_HPP
#define PERFSCOPE_EXPORTERS_TEXT_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

#include "text/counters.hpp"
#include "text/devices.hpp"
#include "text/findings.hpp"
#include "text/gpu.hpp"
#include "text/launches.hpp"
#include "text/memory.hpp"
#include "text/page.hpp"
#include "text/ranks.hpp"
#include "text/teams.hpp"
#include "text/threads.hpp"
#include "text/tree.hpp"
#include "text/waste.hpp"
#include "text/work.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void write_title(Page& page) {
  const Profile& profile = page.profile;
  page.out << "perfscope: ";
  if (const auto* program = profile.find_metadata<std::string>("program")) {
    page.out << page.name(*program) << ", ";
  }
  if (profile.merged_ranks > 1) {
    page.out << profile.merged_ranks << " ranks, ";
  } else if (const std::optional<std::uint64_t> rank = metadata_count(profile, "rank")) {
    if (metadata_count(profile, "ranks").value_or(2) > 1) page.out << "rank " << *rank << ", ";
  }
  write_duration(page.out, profile.elapsed);
  page.out << (profile.regions.empty() ? " elapsed, no regions recorded\n" : " elapsed\n");
}

inline void write_footnotes(Page& page) {
  const Profile& profile = page.profile;
  Text notes;
  const auto explain = [&](char mark, const char* meaning) {
    if (page.first_characters.find(mark) != std::string::npos) notes << mark << meaning;
  };
  explain(column::estimate_mark, " estimated\n");
  explain(column::sum_mark,
          profile.merged_ranks > 1 ? " summed over ranks and threads\n" : " summed over threads\n");
  explain(column::floor_mark,
          " too short for events to time well: an upper bound, with no rates\n");
  if (profile.regions.size() > page.layout.max_regions) {
    notes << "Folded to the " << page.layout.max_regions << " longest of " << profile.regions.size()
          << " regions. JSON output holds them all.\n";
  }
  for (std::size_t i = page.layout.first_note; i < profile.notes.size(); ++i) {
    notes << "note: " << printable(profile.notes[i]) << '\n';
  }
  if (!notes.view().empty()) page.out << '\n' << notes.view();
}

inline void write_text(const Profile& profile, const TextLayout& layout, Text& out) {
  Page page(profile, layout, out);
  write_title(page);
  write_tree(page);
  write_teams(page);
  write_ranks(page);
  write_threads(page);
  write_work(page);
  write_counters(page);
  write_kernels(page);
  write_launches(page);
  write_transfers(page);
  write_waste(page);
  write_memory(page);
  write_devices(page);
  write_footnotes(page);
  write_findings(page);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
