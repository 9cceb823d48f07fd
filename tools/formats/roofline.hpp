// Roofs, and the regions under them, in words and as JSON.

#ifndef PERFSCOPE_TOOLS_FORMATS_ROOFLINE_HPP
#define PERFSCOPE_TOOLS_FORMATS_ROOFLINE_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "formats/common.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {

inline void describe_machine(const Machine& machine, Document& document) {
  document.paragraph(document.quote()(machine.name) + ", with " + machine.instructions);
  Table table({"roof", "1 thread", "all " + counted(machine.threads, "thread")});
  for (const Roof& roof : machine.roofs) {
    const Unit unit = is_bandwidth(roof.resource) ? Unit::bytes_per_second : Unit::flops_per_second;
    table.add_row(
        {roof.name, detail::spelt(roof.one_thread, unit), detail::spelt(roof.all_threads, unit)});
  }
  document.table(table);
}

inline void fill_roofs(const Machine& machine, JsonFields& json) {
  json.field("threads", machine.threads);
  json.objects("roofs", machine.roofs.size(), [&](std::size_t i) {
    const auto write = [&](const char* key, const auto& value) { json.field(key, value); };
    detail::Fields<Roof>::each(write, machine.roofs[i]);
  });
}

inline void fill_machine(const Machine& machine, Sink& out, detail::JsonIn place) {
  JsonFields json(out, place);
  json.start(machine_format);
  json.field("cpu", machine.name).field("instructions", machine.instructions);
  fill_roofs(machine, json);
  json.finish();
}

inline std::string bound_in_words(const Roofline& roofline, const Bound& bound) {
  if (bound.is_exceeded()) return "above every roof";
  const std::vector<Roof>& roofs = roofline.machine.roofs;
  const std::string name = detail::printable(
      roofs[*bound.roof].name + (bound.rival ? " or " + roofs[*bound.rival].name : ""));
  return bound.threads > 1 ? fmt::format("{}, {} threads", name, bound.threads) : name;
}

inline std::string wrong_declaration(const Roofline& roofline, const Placement& placement) {
  const Roof& roof = roofline.machine.roofs[*placement.bound.roof];
  const bool moves = is_bandwidth(roof.resource);
  const bool is_counted =
      moves ? placement.rates.bytes_are_counted : placement.rates.flops_are_counted;
  const char* const excuse = !roofline.is_nominal
                                 ? "the roofs were measured elsewhere or under load"
                             : moves ? "they come from a cache"
                                     : "matrix units do them";
  return fmt::format("{} is at {:.3g} times the highest roof, {}: its {} {} are wrong, unless {}.",
                     detail::quoted(placement.region->name), placement.bound.share,
                     detail::printable(roof.name), is_counted ? "counted" : "declared",
                     moves ? "bytes" : "flops", excuse);
}

inline Words warnings_of(const Profile& profile, const Roofline& roofline) {
  constexpr std::size_t most = 10;
  Words warnings;
  const std::string cpu = metadata_text(profile, "cpu");
  if (!roofline.is_nominal && !cpu.empty() && cpu != roofline.machine.name)
    warnings.push_back(fmt::format("The profile is from another CPU, {}.", detail::quoted(cpu)));
  for (const Placement& each : roofline.placements) {
    if (each.bound.is_exceeded() && warnings.size() < most)
      warnings.push_back(wrong_declaration(roofline, each));
  }
  return warnings;
}

inline std::string title_of(const Roofline& roofline) {
  return fmt::format(
      "{}, {}", detail::printable(roofline.machine.name),
      roofline.is_nominal ? "nominal: from its attributes, not measured" : "measured");
}

/// The longest regions first.
inline Ids in_order_of_time(const Roofline& roofline, std::size_t most) {
  std::vector<double> times;
  times.reserve(roofline.placements.size());
  for (const Placement& each : roofline.placements)
    times.push_back(detail::working_seconds(*each.region).value_or(0));
  Ids order = all_ids(roofline.placements);
  sort_by_weight(order, times);
  order.resize(std::min(order.size(), most));
  return order;
}

inline void describe_rooflines(const Profile& profile, const std::vector<Roofline>& rooflines,
                               std::size_t max_rows, Document& document) {
  if (rooflines.empty()) {
    document.paragraph("No roofline: a region needs flops or bytes, and on the host --machine too.",
                       Tone::doubtful);
  }
  for (const Roofline& roofline : rooflines) {
    document.paragraph("Roofline of " + title_of(roofline));
    Table table({"region", "FLOP/s", "FLOP/B", "bound by", "reached"});
    for (const std::size_t i : in_order_of_time(roofline, max_rows)) {
      const auto& [region, rates, bound] = roofline.placements[i];
      detail::Text flops;
      if (rates.flops && std::isfinite(*rates.flops))
        detail::write_quantity(flops, *rates.flops, "");
      table.add_row(
          {document.quote()(label_of(profile.regions, region->id)), flops.take(),
           rates.flops && rates.bytes ? fmt::format("{:.3g}", *rates.flops / *rates.bytes) : "",
           bound_in_words(roofline, bound), as_percent(bound.share)});
    }
    document.table(table);
    for (const std::string& warning : warnings_of(profile, roofline))
      document.paragraph(warning, Tone::bad);
  }
}

inline void fill_rooflines(const Profile& profile, const std::vector<Roofline>& rooflines,
                           JsonFields& json) {
  constexpr std::size_t max_points = 50;
  json.objects("rooflines", rooflines.size(), [&](std::size_t index) {
    const Roofline& roofline = rooflines[index];
    json.field("title", title_of(roofline)).field("nominal", roofline.is_nominal);
    json.field("warnings", warnings_of(profile, roofline));
    fill_roofs(roofline.machine, json);
    const Ids order = in_order_of_time(roofline, max_points);
    json.objects("points", order.size(), [&](std::size_t i) {
      const auto& [region, rates, bound] = roofline.placements[order[i]];
      json.field("id", region->id).field("flops", rates.flops).field("bytes", rates.bytes);
      json.field("bound", bound_in_words(roofline, bound)).field("threads", bound.threads);
      json.field("share", bound.share).field("exceeds", bound.is_exceeded());
    });
  });
}

}  // namespace perfscope::tool

#endif
