// Hot spots, for people and for spreadsheets.
#ifndef PERFSCOPE_TOOLS_FORMATS_FLAT_LIST_HPP
#define PERFSCOPE_TOOLS_FORMATS_FLAT_LIST_HPP

#include <perfscope/profile/profile.hpp>
#include <vector>

#include "analysis.hpp"
#include "formats/csv.hpp"
#include "formats/document.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {

inline void describe_hot_spots(const std::vector<HotSpot>& spots, std::size_t most,
                               const Profile& profile, Document& document) {
  const double elapsed = nanoseconds(profile.elapsed);
  document.paragraph(fmt::format("Hot spots, in {} elapsed", as_time(elapsed)), Tone::plain);
  Rows rows{{"name", "self", "share", "inclusive", "calls", "places"}};
  for (const HotSpot& spot : spots) {
    if (rows.size() > most) break;
    rows.push_back({document.quote()(spot.largest->name) + kind_suffix(*spot.largest) +
                        (spot.is_enqueueing() ? " (enqueueing)" : ""),
                    as_time(spot.own), elapsed > 0 ? as_percent(spot.own / elapsed) : "",
                    as_time(spot.inclusive), std::to_string(spot.calls),
                    std::to_string(spot.places)});
  }
  document.table(rows);
  if (spots.size() > most)
    document.paragraph(fmt::format("And {} more: --top 0 lists all.", spots.size() - most),
                       Tone::plain);
  for (const std::string& note : profile.notes)
    document.paragraph("note: " + document.quote()(note), Tone::plain);
}

inline void write_hot_spots_csv(const std::vector<HotSpot>& spots, std::size_t most, Sink& out) {
  out << "name,kind,direction,self_ns,inclusive_ns,calls,places\n";
  for (std::size_t i = 0; i < std::min(most, spots.size()); ++i) {
    const HotSpot& spot = spots[i];
    const Region& region = *spot.largest;
    out << fmt::format("{},{},{},{:.0f},{:.0f},{},{}\n", csv_text(region.name),
                       to_string(region.kind), region.direction ? to_string(*region.direction) : "",
                       spot.own, spot.inclusive, spot.calls, spot.places);
    out.checkpoint();
  }
}

}  // namespace perfscope::tool

#endif
