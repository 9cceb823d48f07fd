// The report for people, with the topics that only plugins record. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FULL_TEXT_HPP
#define PERFSCOPE_EXPORTERS_FULL_TEXT_HPP

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "document.hpp"
#include "overview.hpp"
#include "plugin_tables.hpp"
#include "text.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// At most about `cells` wide. What it shares with another name is left out, if that would fill it.
inline std::string cut_name(std::string_view name, std::size_t shared, std::size_t cells) {
  std::string_view rest = name;
  std::string cut(take_cells(rest, shared < cells ? cells : cells / 2));
  if (shared >= cells) {
    const std::size_t word = name.find_last_of("<>, ", shared - 1) + 1;
    rest = name.substr(std::max(word, cut.size()));
    cut.append("...") += take_cells(rest, cells / 2);
  }
  return rest.empty() ? cut : cut + "...";
}

/// A library's kernels can have names of a thousand letters. Those that differ still do afterwards.
inline Profile with_short_kernel_names(Profile profile) {
  constexpr std::size_t longest = 50;
  std::map<std::pair<std::string, std::string>, std::vector<Region*>> by_name;  // Plain, and whole.
  for (Region& region : profile.regions) {
    if (region.kind == Kind::kernel && region.name.size() > longest)
      by_name[{printable(without_namespaces(region.name)), region.name}].push_back(&region);
  }
  std::map<std::string, int> uses;
  for (auto each = by_name.begin(); each != by_name.end(); ++each) {
    const std::string& plain = each->first.first;
    const auto shared_with = [&](auto other) -> std::size_t {
      if (other == by_name.end()) return 0;
      const std::string& name = other->first.first;
      return static_cast<std::size_t>(
          std::mismatch(plain.begin(), plain.end(), name.begin(), name.end()).first -
          plain.begin());
    };
    const std::size_t shared = std::max(each == by_name.begin() ? 0 : shared_with(std::prev(each)),
                                        shared_with(std::next(each)));
    std::string name = cut_name(plain, shared < plain.size() ? shared : 0, longest);
    if (const int use = ++uses[name]; use > 1) name += concatenate(" #", use);
    for (Region* region : each->second) region->name = name;
  }
  return profile;
}

class FullTextReport : TextReport {
 public:
  using TextReport::TextReport;

  void write() {
    has_own_table = [](const Profile& profile, std::string_view topic) {
      return (topic == HeapUse::topic && extras(profile).heap) ||
             (topic == IoUse::topic && extras(profile).io) ||
             (topic == GpuIdle::topic && has_all_gpu_work(profile));
    };
    write_first_screen();
    if (has_all_gpu_work(profile_)) write_work_by_name();
    write_tree();
    write_functions();
    write_rows(efficiency_title, 0.05, &add_efficiency_cells);
    write_rows(team_title, 0.01, &add_team_cells);
    if (profile_.merged_ranks > 1) write_ranks(profile_.elapsed / 50);
    write_mpi();
    write_resources();
    write_idle_gpu();
    write_topics();
    write_footnotes();
  }

 private:
  static constexpr std::size_t screen = 25;

  static std::size_t lines_in(const Text& text) {
    return static_cast<std::size_t>(std::count(text.view().begin(), text.view().end(), '\n'));
  }

  /// Findings that have no room get only their headline, and follow the hot spots in full.
  void write_first_screen() {
    write_title();
    write_overview();
    const Table spots = hot_spots();
    const std::vector<Finding> found = findings(profile_);
    Text below;
    PlainText(below, layout_).table(spots);
    const std::size_t taken = lines_in(out_) + lines_in(below) + (spots.rows() > 1 ? 3 : 2);
    const auto list = [&](std::size_t in_full, Text& out) {
      PlainText text(out, layout_);
      for (std::size_t i = 0; i < found.size(); ++i)
        i < in_full ? write_finding(text, found[i], i + 1)
                    : text.wrapped(0, headline(found[i], i + 1));
    };
    std::size_t in_full = found.size();
    for (Text trial; in_full > 0; --in_full, trial.clear()) {
      list(in_full, trial);
      if (taken + lines_in(trial) <= screen) break;
    }
    if (!found.empty()) list(in_full, out_ << "\nfindings (gains are estimates)\n");
    TextReport::write(spots);
    if (in_full < found.size())
      out_ << (in_full > 0 ? "\nthe other findings in full\n" : "\nthe findings in full\n");
    for (std::size_t i = in_full; i < found.size(); ++i) write_finding(text_, found[i], i + 1);
  }

  void write_overview() {
    const Overview overview(stacks_);
    text_.wrapped(0, overview.verdict);
    Text parts;
    for (const auto& [share, words] : overview.parts())
      parts << (parts.view().empty() ? "Time: " : ", ")
            << unbroken(concatenate(words, ' ', spelt(share, Unit::fraction)));
    if (!parts.view().empty()) text_.wrapped(0, (parts << '.').view());
    text_.wrapped(0, overview.efficiency);
    text_.wrapped(0, overview.resources);
  }

  /// A small tree with nothing sampled says the same itself.
  [[nodiscard]] Table hot_spots() const {
    constexpr std::size_t most = 5;
    constexpr std::size_t for_figures = 18;
    constexpr std::size_t small_tree = 8;
    Table table("hot spots");
    const std::vector<Spot> spots = hottest_spots(stacks_, most, layout_.width - for_figures);
    if (profile_.regions.size() <= small_tree &&
        std::none_of(spots.begin(), spots.end(), [](auto& spot) { return spot.is_sampled; }))
      return table;
    for (const Spot& spot : spots) {
      Row& row = table.start_row(spot.label);
      row.add_time("self", spot.time, estimated_if(spot.is_sampled));
      row.add("share", quotient(spot.time, profile_.elapsed), Unit::fraction);
    }
    return table;
  }

  /// For the regions that have at least that share of the run.
  template <class AddCells>
  void write_rows(const char* title, double least, AddCells add_cells) {
    Table table(title, ranks_);
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      if (nanoseconds(host_time(shown(i))) >= least * nanoseconds(profile_.elapsed))
        add_cells(table.start_row(labels_[i]), shown(i));
    }
    TextReport::write(table);
  }

  void write_functions() {
    TextReport::write(
        hot_functions_table(stacks_, layout_, [this](const Region& each) { return label(each); }));
    Table cores(cores_title, ranks_);
    for (std::size_t i = 0; i < shown_.size(); ++i)
      add_core_cells(cores.start_row(labels_[i]), sampled_in(profile_, &shown(i)));
    add_core_cells(cores.start_row(outside_label), sampled_in(profile_, nullptr));
    TextReport::write(cores);
  }

  void write_mpi() {
    constexpr std::size_t most_sites = 8;
    double all = 0;
    std::map<std::pair<std::string, std::string>, CallSite> sites;  // By function and place.
    for (const Region& region : profile_.regions) {
      if (region.kind != Kind::mpi || starts_or_stops_mpi(region)) continue;
      all += nanoseconds(region.host.self);
      for (CallSite& site : analysis::sites_of(region))
        merging::combine_fields(sites[{region.name, analysis::place_of(site)}], site);
    }
    write_rows(mpi_title, 0, [&](Row& row, const Region& region) {
      const SubtreeTotals& subtree = subtrees_[region.id];
      const bool has_bulk =
          Quantity(region.bytes_sent).value + Quantity(region.bytes_received).value >= 1e6;
      if (has_bulk || Quantity(subtree.mpi).value >= all / 50)
        add_mpi_cells(row, profile_, region, subtree);
    });
    Table table("MPI call sites", ranks_);
    std::multimap<Duration, std::pair<std::string, std::string>, std::greater<>> longest;
    for (const auto& [key, site] : sites) longest.emplace(site.time, key);
    for (const auto& [time, key] : longest) {
      if (table.rows() > most_sites || nanoseconds(time) < all / 50) break;
      const std::string place = shortened(printable(key.second), layout_.width - 24);
      add_cells(table.start_row(concatenate(name(key.first), " in ", place)), sites[key]);
    }
    TextReport::write(table);
  }

  /// A library launches one kernel from many places.
  void write_work_by_name() {
    constexpr std::size_t most = 10;
    std::map<std::string_view, Activity> by_name;
    double all = 0;
    for (const Region& region : profile_.regions) {
      if (!region.device) continue;
      add_duration(by_name[region.name].time, region.device->total);
      by_name[region.name].calls += region.device->calls;
      all += nanoseconds(region.device->total);
    }
    std::multimap<Duration, std::string_view, std::greater<>> longest;
    for (const auto& [work, sums] : by_name) longest.emplace(sums.time, work);
    Table table("GPU work by name", ranks_);
    for (auto each = longest.begin(); each != longest.end() && table.rows() <= most; ++each) {
      Row& row = table.start_row(name(each->second));
      row.add_total("device", each->first);
      row.add("share", quotient(each->first, all), Unit::fraction);
      row.add("calls", by_name[each->second].calls, Unit::count);
    }
    TextReport::write(table);
  }

  void write_idle_gpu() {
    Table table(idle_title, ranks_);
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      const std::optional<GpuIdle> idle = use_of<GpuIdle>(shown(i));
      if (idle && quotient(idle->time + idle->queued, profile_.elapsed).value >= 0.02)
        add_cells(table.start_row(labels_[i]), idle);
    }
    TextReport::write(table);
  }

  /// Regions with a hundredth of the run's, or of its peak.
  void write_resources() {
    if (const std::optional<HeapUse>& all = extras(profile_).heap) {
      Table table("heap");
      add_cells(table.start_row("(whole run)"), all);
      for (std::size_t i = 0; i < shown_.size(); ++i) {
        const std::optional<HeapUse> use = use_of<HeapUse>(shown(i));
        if (use &&
            (use->allocations > all->allocations / 100 || use->peak_bytes > all->peak_bytes / 100))
          add_cells(table.start_row(labels_[i]), use);
      }
      TextReport::write(table);
    }
    const std::optional<IoUse>& all = extras(profile_).io;
    const Duration on_main = extras(profile_).main_thread.value_or(TimeSplit()).io;
    if (!all ||
        (all->read_bytes + all->written_bytes < 1'000'000 && on_main < profile_.elapsed / 100))
      return;
    Table table("I/O", ranks_);
    add_cells(table.start_row("(whole run)"), all);
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      const std::optional<IoUse> use = use_of<IoUse>(shown(i));
      if (use && (use->time > all->time / 100 || use->read_bytes + use->written_bytes >
                                                     (all->read_bytes + all->written_bytes) / 100))
        add_cells(table.start_row(labels_[i]), use);
    }
    TextReport::write(table);
  }

  const Stacks stacks_{profile_};
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
