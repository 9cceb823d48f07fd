#include "input/caliper.hpp"

#include <algorithm>
#include <limits>
#include <perfscope/analysis/merge/rules.hpp>
#include <tuple>
#include <vector>

#include "analysis.hpp"
#include "input/cali_table.hpp"
#include "input/ranks.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool::cali {
namespace {

using Cells = std::vector<Table::Cell>::iterator;

std::uint64_t as_count(double number) {
  if (!(number < 0x1p64)) return std::numeric_limits<std::uint64_t>::max();
  return static_cast<std::uint64_t>(number < 0x1p52 ? number + 0.5 : number);
}

Duration as_duration(double time) {
  return time < 0x1p63 ? Duration(static_cast<Duration::rep>(as_count(time))) : Duration::max();
}

/// Works out sums over ranks from their means, and the number of ranks from both.
void complete_sums(Figures& figures, std::uint64_t ranks) {
  for (const Role sum : {Role::total, Role::self}) {
    if (figures.has(sum) && figures[sum + 3] > 0)
      figures.offer(Role::ranks, std::max(figures[sum] / figures[sum + 3], 1.0));
  }
  figures.offer(Role::ranks, static_cast<double>(ranks));
  for (const Role sum : {Role::total, Role::self, Role::calls, Role::device}) {
    if (figures.has(sum + 3)) figures.offer(sum, figures[sum + 3] * figures[Role::ranks]);
  }
}

/// Only perfscope's own files have these.
void add_own_figures(const Figures& figures, Region& region) {
  Times& host = region.host;
  if (figures.has(Role::threads)) region.threads = as_count(figures[Role::threads]);
  if (figures.has(Role::max)) {
    host.calls = region.calls;
    host.first = as_duration(figures[Role::first]);
    host.min = as_duration(figures[Role::min]);
    host.max = as_duration(figures[Role::max]);
    host.stddev = as_duration(figures[Role::stddev]);
  }
  for (const auto& [role, time] : {std::pair(Role::wall, &host.wall),
                                   {Role::p50, &host.p50},
                                   {Role::p90, &host.p90},
                                   {Role::p99, &host.p99},
                                   {Role::margin, &host.margin}}) {
    if (figures.has(role)) *time = as_duration(figures[role]);
  }
  for (const auto& [role, count] : {std::pair(Role::bytes, &region.bytes),
                                    {Role::items, &region.items},
                                    {Role::bytes_sent, &region.bytes_sent},
                                    {Role::bytes_received, &region.bytes_received}}) {
    if (figures.has(role)) *count = as_count(figures[role]);
  }
  if (figures.has(Role::flops)) region.flops = figures[Role::flops];
  // Files of 0.2.0 have no kinds. A transfer always has bytes, and a kernel nearly always an
  // occupancy.
  if (figures.has(Role::device_total) && region.kind == Kind::host) {
    const bool is_copy = region.bytes && !region.flops && !figures.has(Role::occupancy);
    region.kind = is_copy ? Kind::transfer : Kind::kernel;
  }
}

void take_out_nested_device_time(std::vector<Region>& regions) {
  for (const Region& region : regions) {
    if (!region.device || !region.parent) continue;
    if (Boxed<Times>& above = regions[*region.parent].device)
      above->self -= std::min(above->self, region.device->total);
  }
}

/// The spread of `time` over the ranks, as far as the file has it.
std::optional<RankSpread> spread_of(const Figures& figures, Role time) {
  if (!figures.has(time + 1) || !figures.has(time + 2)) return std::nullopt;
  RankSpread spread;
  spread.ranks = std::max<std::uint64_t>(as_count(figures[Role::ranks]), 1);
  spread.min = as_duration(figures[time + 1]);
  spread.max = as_duration(figures[time + 2]);
  spread.mean = as_duration(figures[time] / static_cast<double>(spread.ranks));
  return spread;
}

void add_spreads(const Figures& figures, bool is_leaf, Region& region) {
  region.device_per_rank = spread_of(figures, Role::device);
  region.per_rank = spread_of(figures, Role::total);
  if (!region.per_rank && is_leaf) region.per_rank = spread_of(figures, Role::self);
  if (!region.per_rank) return;
  RankSpread& spread = *region.per_rank;
  spread.id_on_lowest = region.id;
  spread.min_self = as_duration(figures[Role::min_self]);
  spread.max_self = as_duration(figures[Role::max_self]);
  spread.min_calls = as_count(figures[Role::min_calls]);
  spread.max_calls = as_count(figures[Role::max_calls]);
  if (figures.has(Role::slowest)) spread.slowest = as_count(figures[Role::slowest]);
  if (!figures.has(Role::wall)) region.host.wall = spread.max;
}

/// Makes the regions of one rank, or of a file that has summed its ranks already.
class RankBuilder {
 public:
  explicit RankBuilder(const Table& table) : table_(table), slots_(table.places.size()) {}

  /// `summed` is the number of ranks that the rows stand for.
  void build(Cells first, Cells end, std::uint64_t summed, Profile& profile) {
    summed_ = summed;
    outside_.reset();
    gather_places(first, end);
    number_places();
    add_regions(profile.regions);
    for (auto thread = first; thread != end;) {
      const auto next = std::find_if(
          thread, end, [&](const Table::Cell& cell) { return cell.thread != thread->thread; });
      add_thread(thread, next, profile.regions);
      thread = next;
    }
    if (table_.is_own) take_out_nested_device_time(profile.regions);
    add_run_times(profile);
    for (const std::uint32_t place : places_) slots_[place] = {};
    slots_[Table::outside] = {};
  }

 private:
  struct Slot {
    std::uint32_t size = 0;  ///< Of its subtree. 0 if the rank at hand lacks it.
    std::uint32_t id = 0, next_child = 0;
    double order = std::numeric_limits<double>::max();
  };

  /// The places that have a row, and their ancestors. Parents come first.
  void gather_places(Cells first, Cells end) {
    places_.clear();
    for (auto cell = first; cell != end; ++cell) {
      for (std::uint32_t at = cell->place; at != Table::outside && slots_[at].size == 0;
           at = table_.places[at].parent) {
        slots_[at].size = 1;
        places_.push_back(at);
      }
      double& order = slots_[cell->place].order;
      if (cell->figures.has(Role::order)) order = std::min(order, cell->figures[Role::order]);
    }
    if (!std::is_sorted(places_.begin(), places_.end())) std::sort(places_.begin(), places_.end());
  }

  /// Depth first, with siblings by first call where the file tells that.
  void number_places() {
    for (auto at = places_.rbegin(); at != places_.rend(); ++at) {
      Slot& above = slots_[table_.places[*at].parent];
      above.size += slots_[*at].size;
      above.order = std::min(above.order, slots_[*at].order);
    }
    // A parent now sorts before its children.
    const auto earlier = [this](std::uint32_t a, std::uint32_t b) {
      return std::tie(slots_[a].order, a) < std::tie(slots_[b].order, b);
    };
    if (!std::is_sorted(places_.begin(), places_.end(), earlier))
      std::sort(places_.begin(), places_.end(), earlier);
    std::vector<std::uint32_t> by_id(places_.size());
    for (const std::uint32_t at : places_) {
      Slot& own = slots_[at];
      Slot& above = slots_[table_.places[at].parent];
      own.id = std::exchange(above.next_child, above.next_child + own.size);
      own.next_child = own.id + 1;
      by_id[own.id] = at;
    }
    places_ = std::move(by_id);
  }

  void add_regions(std::vector<Region>& regions) const {
    regions.reserve(places_.size());
    for (const std::uint32_t at : places_) {
      const Table::Place& place = table_.places[at];
      Region& region = regions.emplace_back();
      region.id = slots_[at].id;
      if (place.parent != Table::outside) region.parent = slots_[place.parent].id;
      region.name = unescaped(place.name);
      region.direction = value_named<Direction>(place.stated_kind);
      region.kind = region.direction ? Kind::transfer
                                     : value_named<Kind>(place.stated_kind).value_or(place.kind);
    }
  }

  void add_thread(Cells first, Cells end, std::vector<Region>& regions) {
    struct Gathered {
      Table::Cell* cell = nullptr;
      std::optional<double> in_children;
    };
    std::vector<Gathered> all(regions.size());
    for (auto cell = first; cell != end; ++cell) {
      if (summed_ > 0) complete_sums(cell->figures, summed_);
      if (cell->place != Table::outside) {
        all[slots_[cell->place].id].cell = &*cell;
      } else if (cell->figures.has(Role::self) || cell->figures.has(Role::total)) {
        const double time = cell->figures[cell->figures.has(Role::self) ? Role::self : Role::total];
        outside_ = outside_ ? std::min(*outside_, time) : time;
      }
    }
    for (std::size_t id = regions.size(); id-- > 0;) {
      Region& region = regions[id];
      const auto [cell, in_children] = all[id];
      const std::optional<double> total = add_host_time(cell, in_children, region);
      if (total && !first->thread.empty()) ++region.threads;
      if (cell != nullptr) add_cell(*cell, !in_children, region);
      if (!region.parent) continue;
      if (std::optional<double>& above = all[*region.parent].in_children; total)
        above = above.value_or(0) + *total;
    }
  }

  /// A file may have inclusive times, exclusive ones, or both. Returns the inclusive one.
  std::optional<double> add_host_time(const Table::Cell* cell, std::optional<double> in_children,
                                      Region& region) const {
    static const Figures blank;
    const Figures& figures = cell != nullptr ? cell->figures : blank;
    if (!figures.has(Role::self) && !figures.has(Role::total) && !in_children) return std::nullopt;
    const double beneath = in_children.value_or(0);
    const double total =
        figures.has(Role::total) ? figures[Role::total] : figures[Role::self] + beneath;
    Times& host = region.host;
    detail::add_duration(host.total, as_duration(total));
    detail::add_duration(host.self,
                         as_duration(figures.has(Role::self) ? figures[Role::self]
                                                             : std::max(total - beneath, 0.0)));
    // perfscope's own rows have a wall time wherever there is one.
    if (table_.is_own && (figures.has(Role::max) || total == 0)) return total;
    host.wall = std::max(host.wall.value_or(Duration()), as_duration(total / ranks()));
    host.wall_is_estimate = summed_ > 1 && (cell == nullptr || cell->rows > 1);
    return total;
  }

  void add_cell(Table::Cell& cell, bool is_leaf, Region& region) const {
    const Figures& figures = cell.figures;
    detail::merging::add(region.calls, as_count(figures[Role::calls]));
    if (const Role role = figures.has(Role::device) ? Role::device : Role::device_total;
        figures.has(role) && (role == Role::device || table_.is_own)) {
      Times& device = region.device ? *region.device : region.device.emplace();
      detail::add_duration(device.total, as_duration(figures[role]));
      device.self = device.total;
    }
    if (cell.rows == 1) add_own_figures(figures, region);
    if (summed_ > 0) add_spreads(figures, is_leaf, region);
    for (Metric& metric : cell.metrics) add_to_metrics(std::move(metric), region.metrics);
  }

  /// A summed file does not say when its last rank ended, so the run is as long as the mean rank's.
  void add_run_times(Profile& profile) const {
    if (outside_) profile.outside = as_duration(*outside_ / ranks());
    double elapsed = outside_.value_or(0) / ranks();
    profile.merged_ranks = summed_;
    for (const Region& region : profile.regions) {
      if (!region.parent) elapsed += detail::mean_host_time(region, profile);
    }
    profile.elapsed = as_duration(elapsed);
  }

  [[nodiscard]] double ranks() const {
    return static_cast<double>(std::max<std::uint64_t>(summed_, 1));
  }

  const Table& table_;
  std::vector<Slot> slots_;            // Of each place.
  std::vector<std::uint32_t> places_;  // Of each region.
  std::optional<double> outside_;
  std::uint64_t summed_ = 0;
};

/// How many ranks a file such as `spot`'s has summed. 0 if its rows are those of single processes.
std::uint64_t summed_ranks(const Table& table, const Profile& profile) {
  if (profile.merged_ranks > 0) return profile.merged_ranks;
  if (!table.has(Role::max_total) && !table.has(Role::max_self) && !table.has(Role::mean_total) &&
      !table.has(Role::mean_self))
    return 0;
  std::uint64_t ranks = as_count(table.most_ranks);
  // Without aggregate_across_ranks, each rank writes such a file of its own.
  if (ranks != 1 && !detail::metadata_count(profile, "rank"))
    ranks = std::max(ranks, detail::metadata_count(profile, "ranks").value_or(0));
  return std::max<std::uint64_t>(ranks, 1);
}

Profile profile_of_ranks(Table& table, Profile blank, const std::string& path) {
  const auto key = [](const Table::Cell& cell) { return std::tie(cell.rank, cell.thread); };
  const auto earlier = [key](const auto& a, const auto& b) { return key(a) < key(b); };
  std::vector<Table::Cell>& cells = table.cells;
  if (!std::is_sorted(cells.begin(), cells.end(), earlier))
    std::stable_sort(cells.begin(), cells.end(), earlier);
  std::size_t groups = 1;
  for (std::size_t i = 1; i < cells.size(); ++i)
    groups += earlier(cells[i - 1], cells[i]) ? 1U : 0U;
  if (groups * (table.places.size() + blank.metadata.size()) > most_regions)
    reject_file(
        path, fmt::format(
                  "its {} ranks and threads times its regions and globals are past the limit of {}",
                  groups, most_regions));
  RankBuilder builder(table);
  const auto build = [&](Cells first, Cells end, std::uint64_t summed, Profile& profile) {
    if (first != end && first->rank != Table::no_rank)
      detail::metadatum(profile.metadata, "rank").set(first->rank);
    builder.build(first, end, summed, profile);
  };
  if (cells.empty() || cells.front().rank == cells.back().rank) {
    const bool is_merged = blank.merged_ranks > 0;
    build(cells.begin(), cells.end(), summed_ranks(table, blank), blank);
    if (blank.merged_ranks == 1 && !is_merged) {
      blank.merged_ranks = 0;
      for (Region& region : blank.regions) region.per_rank = region.device_per_rank = std::nullopt;
    }
    return blank;
  }

  Profile merged;
  for (auto first = cells.begin(); first != cells.end();) {
    const auto end = std::find_if(
        first, cells.end(), [&](const Table::Cell& cell) { return cell.rank != first->rank; });
    if (first->rank == Table::no_rank) {
      table.left_out.insert("the rows with no rank");
      break;
    }
    Profile rank = blank;
    build(first, end, 0, rank);
    add_rank(merged, std::move(rank));
    first = end;
  }
  return merged;
}

}  // namespace
}  // namespace perfscope::tool::cali

namespace perfscope::tool {

Profile read_caliper(std::string_view text, const std::string& path) {
  using cali::Role;
  cali::Table table = cali::TableReader(text, path).read();
  if (!table.globals && (table.is_own || table.has_channels))
    reject_file(path, "it lacks the globals that end such a file, so it was cut short");
  const auto has = [&table](Role time) { return table.has(time) || table.has(time + 3); };
  if (!table.is_own && !has(Role::self) && !has(Role::total) && !has(Role::device))
    reject_file(path,
                "it has no rows with times; Caliper's runtime-profile and spot write such rows");

  Profile blank;
  if (table.globals) cali::add_metadata(std::move(*table.globals), table.is_own, blank);
  Profile profile = cali::profile_of_ranks(table, std::move(blank), path);
  if (const auto ranks = detail::metadata_count(profile, "ranks");
      ranks > 1U && profile.merged_ranks == 0 && !detail::metadata_count(profile, "rank"))
    profile.notes.push_back(fmt::format(
        "The file does not say whether its times are those of one rank, or sums over all {}.",
        *ranks));
  if (!table.globals) profile.notes.emplace_back("The file has no globals. Was it cut short?");
  if (!table.left_out.empty())
    profile.notes.push_back(fmt::format("Not read from the file: {}.", listed(table.left_out)));
  return profile;
}

}  // namespace perfscope::tool
