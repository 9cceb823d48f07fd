// One page for every result: it holds the result's JSON, and the scripts in html/ draw it.
#ifndef PERFSCOPE_TOOLS_FORMATS_HTML_HPP
#define PERFSCOPE_TOOLS_FORMATS_HTML_HPP

#include <perfscope/exporters/json.hpp>
#include <string_view>

#include "formats/json_fields.hpp"
#include "formats/roofline.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {

namespace page {
#include "analysis.hpp"
#include "page.inc"
}  // namespace page

template <auto fill, class Result>
void write_as_html(const Result& result, Sink& out) {
  out << page::before_data;
  fill(result, out, detail::JsonIn::html);
  out << page::after_data;
}

inline void fill_profile_page(const Profile& profile, const std::vector<Roofline>& rooflines,
                              Sink& out, detail::JsonIn place) {
  constexpr std::size_t max_spots = 8;
  const std::vector<HotSpot> spots = find_hot_spots(profile);
  const Ids order = in_order(spots, SortKey::self);
  JsonFields json(out, place);
  json.start("perfscope-report");
  json.objects("hot_spots", std::min(max_spots, spots.size()), [&](std::size_t i) {
    const HotSpot& spot = spots[order[i]];
    json.field("id", spot.largest->id).time("own_ns", spot.own).field("places", spot.places);
    json.field("enqueueing", spot.is_enqueueing());
  });
  fill_rooflines(profile, rooflines, json);
  json.key("profile");
  detail::JsonProfile(profile, out, place).write();
  json.finish();
}

}  // namespace perfscope::tool

#endif
