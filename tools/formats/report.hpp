// What `perfscope report` adds to the library's formats: hot spots, and the data of its HTML page.

#ifndef PERFSCOPE_TOOLS_FORMATS_REPORT_HPP
#define PERFSCOPE_TOOLS_FORMATS_REPORT_HPP

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <perfscope/exporters/csv.hpp>
#include <perfscope/exporters/overview.hpp>
#include <perfscope/exporters/plugin_tables.hpp>
#include <string>
#include <utility>
#include <vector>

#include "formats/common.hpp"
#include "formats/functions.hpp"
#include "formats/roofline.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {

/// Blank if the file did not count them.
inline std::string calls_of(const HotSpot& spot) {
  const Region& region = *spot.largest;
  const bool has_total = region.host.wall || detail::device_time(region) > 0;
  return spot.calls == 0 && has_total ? "" : std::to_string(spot.calls);
}

inline void describe_hot_spots(const std::vector<HotSpot>& spots, std::size_t most,
                               const Profile& profile, Sink& out) {
  PlainText document(out, out.layout);
  const double elapsed = nanoseconds(profile.elapsed);
  document.paragraph(fmt::format("Hot spots, in {} elapsed{}", as_time(elapsed),
                                 profile.merged_ranks > 1 ? ", as means over the ranks" : ""));
  if (detail::has_much_overhead(profile)) document.paragraph(detail::overhead_sentence(profile));
  Table table({"name", "self", "share", "inclusive", "calls", "places"});
  for (const HotSpot& spot : spots) {
    if (table.rows() > most) break;
    table.add_row({document.quote()(short_name_of(*spot.largest)) + kind_suffix(*spot.largest) +
                       (spot.is_enqueueing() ? " (enqueueing)" : ""),
                   as_time(spot.own), elapsed > 0 ? as_percent(spot.own / elapsed) : "",
                   as_time(spot.inclusive), calls_of(spot), std::to_string(spot.places)});
  }
  const auto add_remainder = [&](const char* label, Duration time) {
    if (elapsed > 0 && nanoseconds(time) > elapsed / 1000)
      table.add_row(
          {label, as_time(nanoseconds(time)), as_percent(nanoseconds(time) / elapsed), "", "", ""});
  };
  add_remainder(detail::outside_label, profile.outside.value_or(Duration()));
  if (profile.elapsed_per_rank)
    add_remainder("(rank not running)", profile.elapsed - profile.elapsed_per_rank->mean);
  if (!profile.regions.empty()) document.table(table);
  if (spots.size() > most)
    document.paragraph(fmt::format("And {} more: --top 0 lists all.", spots.size() - most));
  describe_hot_functions(Stacks(profile), most, out, document);
  for (const std::string& note : profile.notes)
    document.paragraph("note: " + document.quote()(note));
}

inline void write_hot_spots_csv(const std::vector<HotSpot>& spots, std::size_t most,
                                const Profile& profile, Sink& out) {
  out << "name,kind,direction,self_ns,inclusive_ns,calls,places\n";
  for (std::size_t i = 0; i < std::min(most, spots.size()); ++i) {
    const HotSpot& spot = spots[i];
    const Region& region = *spot.largest;
    out << fmt::format("{},{},{},{:.0f},{:.0f},{},{}\n", detail::csv_text(region.name),
                       to_string(region.kind), region.direction ? to_string(*region.direction) : "",
                       spot.own, spot.inclusive, calls_of(spot), spot.places);
    out.checkpoint();
  }
  const double ranks = detail::ranks_in(profile);
  for (const HotFunction& hot : Stacks(profile).hot_anywhere()) {
    if (most-- == 0) break;
    out << fmt::format("{},function,,{:.0f},{:.0f},,\n", detail::csv_text(hot.name),
                       hot.self / ranks, hot.inclusive / ranks);
  }
}

/// A region's row in a topic's table, for html/panels/topics.js.
struct TopicRow final : detail::Row {
  struct Cell {
    std::string heading;
    detail::Quantity quantity;
    Unit unit = Unit::count;
    detail::Marks marks = detail::mark::none;
    std::string text;
  };

  void add(std::string_view heading, detail::Quantity quantity, Unit unit,
           detail::Marks marks) override {
    cells.push_back({std::string(heading), quantity, unit, marks, {}});
  }
  void add_text(std::string_view heading, std::string_view text) override {
    cells.push_back({std::string(heading), {}, Unit::count, detail::mark::none, std::string(text)});
  }

  /// Rows are ranked by their first time, or else by their first figure.
  [[nodiscard]] double weight() const {
    const auto time = std::find_if(cells.begin(), cells.end(),
                                   [](const Cell& cell) { return cell.unit == Unit::nanoseconds; });
    return (time != cells.end() ? *time : cells.front()).quantity.value;
  }

  std::size_t region = 0;
  std::vector<Cell> cells;
  std::optional<double> lost_share;  ///< If set, its bar shows this in place of its weight.
};

struct TopicPanel {
  std::string id;
  std::string title;
  std::string note;
  std::function<void(TopicRow&, const Region&)> add_cells;
};

template <class Use>
void add_use_cells(TopicRow& row, const Region& region) {
  detail::add_cells(row, detail::use_of<Use>(region));
}

inline std::vector<TopicPanel> topic_panels(const Profile& profile,
                                            const detail::MetricList& metrics) {
  std::vector<TopicPanel> panels{
      {"efficiency", detail::efficiency_title, "",
       [&profile](TopicRow& row, const Region& region) {
         if (detail::host_time(region) >= profile.elapsed / 20)
           detail::add_efficiency_cells(row, region);
         if (!row.cells.empty()) row.lost_share = 1 - row.cells[0].quantity.value;
       }},
      {"mpi", detail::mpi_title,
       "Late is the time spent waiting for a partner that had not arrived.",
       [&profile](TopicRow& row, const Region& region) {
         detail::SubtreeTotals own;
         if (region.kind == Kind::mpi && !detail::starts_or_stops_mpi(region))
           own.mpi = region.host.self;
         add_mpi_cells(row, profile, region, own);
       }},
      {"team", detail::team_title, "", &detail::add_team_cells},
      {"cores", detail::cores_title, "",
       [](TopicRow& row, const Region& region) {
         if (const auto& sampled = extras(region).sampled) add_core_cells(row, &*sampled);
       }},
      {"waste", detail::waste_title,
       "Only copies are seen: a kernel may have changed the data between two of them.",
       [](TopicRow& row, const Region& region) {
         detail::add_waste_cells(row, region);
         if (region.waste)
           row.lost_share = detail::quotient(region.waste->bytes(), region.bytes).value;
       }}};
  for (std::size_t first = 0, end = 0; first < metrics.size(); first = end) {
    end = metrics.topic_end(first);
    const std::string title = PlainText::safe(metrics[first].topic);
    if (title == detail::HeapUse::topic && extras(profile).heap) {
      panels.push_back({"heap", "heap", "", &add_use_cells<detail::HeapUse>});
      continue;
    }
    if (title == detail::GpuIdle::topic && detail::has_all_gpu_work(profile)) {
      panels.push_back({"idle", detail::idle_title,
                        "What the host was doing while the GPU had nothing to run.",
                        &add_use_cells<detail::GpuIdle>});
      continue;
    }
    if (title == detail::IoUse::topic && extras(profile).io) {
      panels.push_back({"io", "I/O", "", &add_use_cells<detail::IoUse>});
      continue;
    }
    panels.push_back(
        {"topic-" + title, title, "", [&metrics, first, end](TopicRow& row, const Region& region) {
           metrics.add_cells(row, region, first, end);
         }});
  }
  return panels;
}

inline void fill_topic(const Profile& profile, const TopicPanel& panel, JsonFields& json) {
  constexpr std::size_t max_rows = 20;
  std::vector<TopicRow> rows;
  std::vector<double> weights;
  for (const Region& region : profile.regions) {
    TopicRow row;
    row.region = region.id;
    row.ranks = detail::ranks_in(profile);
    panel.add_cells(row, region);
    if (row.cells.empty()) continue;
    weights.push_back(row.weight());
    rows.push_back(std::move(row));
  }
  Ids order = all_ids(rows);
  sort_by_weight(order, weights);
  json.field("id", panel.id).field("title", panel.title).field("note", panel.note);
  json.objects("rows", std::min(max_rows, rows.size()), [&](std::size_t i) {
    const TopicRow& row = rows[order[i]];
    json.field("id", row.region).field("weight", row.weight()).field("lost_share", row.lost_share);
    json.objects("cells", row.cells.size(), [&](std::size_t column) {
      const auto& [heading, quantity, unit, marks, text] = row.cells[column];
      json.field("heading", heading).field("unit", unit).field("text", text);
      json.field("value", quantity.known ? std::optional(quantity.value) : std::nullopt);
      json.field("marks", detail::symbols_of(marks));
    });
  });
}

inline void fill_overview(const Stacks& stacks, JsonFields& json) {
  constexpr std::size_t most_spots = 8;
  const detail::Overview overview(stacks);
  json.field("verdict", overview.verdict)
      .field("efficiency", overview.efficiency)
      .field("resources", overview.resources);
  const auto parts = overview.parts();
  auto part = parts.begin();
  json.objects("parts", parts.size(), [&](std::size_t) {
    json.field("name", part->second).field("share", part->first);
    ++part;
  });
  std::vector<detail::Spot> spots = detail::hottest_spots(stacks, most_spots, 90);
  spots.erase(
      std::remove_if(spots.begin(), spots.end(), [](auto& spot) { return !spot.is_sampled; }),
      spots.end());
  json.objects("sampled_spots", spots.size(), [&](std::size_t i) {
    json.field("label", spots[i].label).time("own_ns", spots[i].time);
  });
}

inline void fill_messages(const Profile& profile, JsonFields& json) {
  const std::vector<detail::Traffic>& traffic = extras(profile).traffic;
  const std::uint64_t ranks =
      detail::metadata_count(profile, "ranks").value_or(profile.merged_ranks);
  json.field("ranks_in_group", detail::Traffic::ranks_in_group(ranks));
  json.objects("traffic", traffic.size(), [&](std::size_t i) {
    json.field("from", traffic[i].from).field("to", traffic[i].to);
    json.field("messages", traffic[i].messages).field("bytes", traffic[i].bytes);
  });
  std::vector<const Region*> calls;
  for (const Region& region : profile.regions) {
    if (extras(region).messages && !detail::starts_or_stops_mpi(region)) calls.push_back(&region);
  }
  json.objects("mpi_calls", calls.size(), [&](std::size_t i) {
    const std::vector<CallSite> sites = sites_of(*calls[i]);
    const auto sizes = extras(*calls[i]).messages.value_or(detail::Messages()).sizes;
    json.field("id", calls[i]->id).objects("sites", sites.size(), [&](std::size_t k) {
      json.field("place", place_of(sites[k]))
          .field("calls", sites[k].calls)
          .field("time_ns", sites[k].time);
      json.field("bytes_sent", sites[k].bytes_sent);
    });
    json.objects("sizes", sizes.size(), [&](std::size_t k) {
      json.field("bytes", sizes[k].bytes).field("messages", sizes[k].messages);
    });
  });
}

inline void fill_profile_page(const Profile& profile, const std::vector<Roofline>& rooflines,
                              const Words& loops, const std::string& source_folder, Sink& out,
                              detail::JsonIn place) {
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
  json.field("overhead",
             detail::has_much_overhead(profile) ? detail::overhead_sentence(profile) : "");
  fill_rooflines(profile, rooflines, json);
  const Stacks stacks(profile);
  fill_overview(stacks, json);
  fill_messages(profile, json);
  fill_functions(stacks, source_folder, json);
  json.field("loops", loops);
  const detail::MetricList metrics(profile);
  const std::vector<TopicPanel> panels = topic_panels(profile, metrics);
  json.objects("topics", panels.size(),
               [&](std::size_t i) { fill_topic(profile, panels[i], json); });
  json.key("host_times_ns").open('[');
  for (const Region& region : profile.regions) json.value(detail::mean_host_time(region, profile));
  json.close(']');
  json.key("profile");
  detail::JsonProfile(profile, out, place).write();
  json.finish();
}

}  // namespace perfscope::tool

#endif
