// The report for people: the tree, then a section for each topic that the profile has data on.

#ifndef PERFSCOPE_EXPORTERS_TEXT_HPP
#define PERFSCOPE_EXPORTERS_TEXT_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <perfscope/profile/finding.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/topics/counters.hpp>
#include <perfscope/profile/topics/metrics.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "plain.hpp"
#include "tables.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

inline bool is_longer(std::size_t a, std::size_t b) noexcept { return a > b; }

/// The ids of the `most` longest regions, in order. A parent counts as at least as long as its
/// children, so that they form a tree.
inline Array<std::size_t> longest_regions(const std::vector<Region>& regions, std::size_t most) {
  const std::size_t count = regions.size();
  Array<std::size_t> times(count);
  Array<std::size_t> sorted(count);
  for (std::size_t id = count; id-- > 0;) {
    const Region& region = regions[id];
    Duration time = host_time(region);
    if (region.device) add_duration(time, region.device->total);
    sorted[id] = times[id] = std::max(times[id], static_cast<std::size_t>(time.count()));
    if (region.parent) times[*region.parent] = std::max(times[*region.parent], times[id]);
  }
  Array<std::size_t> ids(std::min(most, count));
  const std::size_t wanted = ids.size();
  if (wanted == 0) return ids;
  sort<&is_longer>(sorted);
  const std::size_t shortest = sorted[wanted - 1];
  std::size_t ties = 0;  // How many of that time there is room for.
  for (std::size_t i = 0; i < wanted; ++i) ties += sorted[i] == shortest ? 1U : 0U;
  for (std::size_t id = 0, taken = 0; taken < wanted; ++id) {
    if (times[id] < shortest || (times[id] == shortest && ties == 0)) continue;
    if (times[id] == shortest) --ties;
    ids[taken++] = id;
  }
  return ids;
}

/// A tool records every small thing that a library does, while a scope is there because someone
/// wants to see it. The host regions of a captured GPU run are mostly a tool's too.
inline std::size_t usual_rows(const Profile& profile) noexcept {
  std::size_t rows = 30;
  if (has_all_gpu_work(profile)) return rows;
  for (const Region& region : profile.regions) rows += region.kind == Kind::host ? 1U : 0U;
  return std::min<std::size_t>(rows, 100);
}

class TextReport {
 public:
  TextReport(const Profile& profile, const TextLayout& layout, Text& out)
      : profile_(profile), layout_(layout), out_(out), text_(out, layout) {
    for (std::size_t i = 0; i < shown_.size(); ++i) labels_.push_back(label(shown(i)));
  }

  void write() {
    write_title();
    write_findings();
    write_tree();
    if (profile_.merged_ranks > 1) write_ranks({});
    write_topics();
    write_footnotes();
  }

 protected:
  void write_topics() {
    write_table("time per thread", &add_thread_cells);
    write_table("declared work", &add_work_cells);
    write_counters();
    write_table("kernels", &add_kernel_cells);
    write_launches();
    write_table("transfers", &add_transfer_cells);
    write_table(waste_title, &add_waste_cells);
    write_metrics();
    write_memory();
    for (const Device& device : profile_.devices) write_device(device);
  }

  [[nodiscard]] const Region& shown(std::size_t i) const noexcept {
    return profile_.regions[shown_[i]];
  }

  /// A user's text, made safe and not too long.
  [[nodiscard]] std::string name(std::string_view text) const {
    const std::string whole = PlainWriter::safe(text);
    std::string_view rest = whole;
    const std::string_view start = take_cells(rest, layout_.longest_name);
    return concatenate(start, rest.empty() ? "" : "...");
  }

  /// Names a region outside the tree.
  [[nodiscard]] std::string label(const Region& region) const {
    Text text;
    if (region.parent) text << name(profile_.regions[*region.parent].name) << " > ";
    return (text << name(region.name)).take();
  }

  void write(const Table& table) {
    marks_ |= table.marks();
    text_.write_table(table);
  }

  void write_table(const char* title, void (*add_region_cells)(Row&, const Region&)) {
    Table table(title, ranks_);
    for (std::size_t i = 0; i < shown_.size(); ++i)
      add_region_cells(table.start_row(labels_[i]), shown(i));
    write(table);
  }

  void write_title() {
    Text title;
    title << "perfscope: ";
    if (const auto* program = profile_.find_metadata<std::string>("program")) {
      title << name(*program) << ", ";
    }
    if (profile_.merged_ranks > 1) {
      title << profile_.merged_ranks << " ranks, ";
    } else if (const std::optional<std::uint64_t> rank = metadata_count(profile_, "rank")) {
      if (metadata_count(profile_, "ranks").value_or(2) > 1) title << "rank " << *rank << ", ";
    }
    write_duration(title, profile_.elapsed);
    title << (is_empty(profile_) ? " elapsed, no regions recorded" : " elapsed");
    text_.write_paragraph(title.view());
    if (is_partial_) write_notes(out_);
    if (has_much_overhead(profile_)) text_.wrapped(0, overhead_sentence(profile_));
  }

  /// The name, and whatever else tells the region from a plain scope.
  [[nodiscard]] std::string tree_label(const Region& region) const {
    Text text;
    text << name(region.name);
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

  static Row& start_tree_row(Table& table, std::size_t depth, std::string_view label) {
    constexpr std::size_t deepest_indent = 12;
    Text text;
    text.repeat(' ', 2 * std::min(depth, deepest_indent));
    if (depth > deepest_indent) text << '[' << depth + 1 << "] ";
    return table.start_row((text << label).view());
  }

  /// A row that stands for no one region has only a wall time.
  void add_remainder(Row& row, Duration time, bool is_estimate) const {
    Region remainder;
    remainder.host.wall = time;
    remainder.host.wall_is_estimate = is_estimate;
    add_tree_cells(row, remainder, {}, false, profile_);
  }

  /// The children that are not shown follow the others, folded into one row.
  void write_tree() {
    const std::vector<Region>& regions = profile_.regions;
    const std::size_t top = regions.size();  // Stands for the parent of the outermost regions.
    if (top == 0) return;
    const auto parent_of = [&](std::size_t id) {
      return id < top && regions[id].parent ? *regions[id].parent : top;
    };
    Array<std::size_t> folded(top + 1);
    Array<Duration> folded_time(top + 1);
    for (std::size_t id = 0, next = 0; id < top; ++id) {
      if (next < shown_.size() && shown_[next] == id) {
        ++next;
      } else {
        ++folded[parent_of(id)];
        add_duration(folded_time[parent_of(id)],
                     Duration(static_cast<Duration::rep>(
                         std::min(mean_host_time(regions[id], profile_), 9e18))));
      }
    }

    Table table("region", ranks_);
    std::size_t open = top;  // The region whose children come next, at `depth`.
    std::size_t depth = 0;
    const auto close = [&] {
      if (folded[open] > 0) {  // They may have run side by side, so their sum is an estimate.
        add_remainder(start_tree_row(table, depth, concatenate('(', folded[open], " more)")),
                      folded_time[open], true);
      }
      open = parent_of(open);
      --depth;
    };
    for (const std::size_t id : shown_) {
      while (open != top && open != parent_of(id)) close();
      add_tree_cells(start_tree_row(table, depth++, tree_label(regions[id])), regions[id],
                     subtrees_[id], parent_of(id + 1) == id, profile_);
      open = id;
    }
    while (open != top) close();
    close();
    if (profile_.outside && *profile_.outside >= profile_.elapsed / 1000)
      add_remainder(table.start_row(outside_label), *profile_.outside, false);
    const Duration absent =
        profile_.elapsed_per_rank ? profile_.elapsed - profile_.elapsed_per_rank->mean : Duration();
    if (absent > profile_.elapsed / 1000)
      add_remainder(table.start_row("(rank not running)"), absent, false);
    write(table);
  }

  void write_ranks(Duration least) {
    Table table("time per rank");
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      const RankSpread* const spread = rank_spread(shown(i));
      if (spread != nullptr && spread->max >= least)
        add_cells(table.start_row(labels_[i]), *spread);
    }
    if (profile_.outside_per_rank)
      add_cells(table.start_row(outside_label), *profile_.outside_per_rank);
    if (profile_.working_per_rank)
      add_cells(table.start_row("(all but MPI)"), *profile_.working_per_rank);
    write(table);
  }

  /// A table has two events, so that none is left out for want of room.
  void write_counters() {
    if (profile_.regions.empty() || profile_.regions[0].counters.empty()) return;
    Table figures("from counters");
    for (std::size_t i = 0; i < shown_.size(); ++i)
      add_figure_cells(figures.start_row(labels_[i]), shown(i), profile_);
    write(figures);
    const std::size_t events = profile_.regions[0].counters.size();
    for (std::size_t first = 0; first < events; first += 2) {
      Table counts("counters");
      for (std::size_t i = 0; i < shown_.size(); ++i)
        add_count_cells(counts.start_row(labels_[i]), shown(i), profile_, first,
                        std::min(first + 2, events));
      write(counts);
    }
  }

  /// A topic's metrics are all equally important, so they are split over tables and none is left
  /// out.
  void write_metrics() {
    const MetricList metrics(profile_);
    for (std::size_t first = 0, end = 0; first < metrics.size(); first = end) {
      end = metrics.topic_end(first, 4);
      if (has_own_table != nullptr && has_own_table(profile_, metrics[first].topic)) continue;
      Table table(name(metrics[first].topic));
      table.may_drop_columns = false;
      for (std::size_t i = 0; i < shown_.size(); ++i)
        metrics.add_cells(table.start_row(labels_[i]), shown(i), first, end);
      write(table);
    }
  }

  void write_launches() {
    constexpr std::size_t max_for_a_kernel = 4;
    Table table("launches");
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      if (!shown(i).gpu) continue;
      const std::vector<Launch>& launches = shown(i).gpu->launches;
      for (std::size_t k = 0; k < launches.size() && k < max_for_a_kernel; ++k)
        add_cells(table.start_row(k == 0 ? labels_[i] : ""), launches[k]);
    }
    write(table);
    for (std::size_t i = 0; i < shown_.size(); ++i) {
      const std::string remedy = shown(i).occupancy ? advice(*shown(i).occupancy) : "";
      if (!remedy.empty()) text_.wrapped(2, concatenate(labels_[i], ": ", remedy));
    }
  }

  void write_allocations(const char* title, const std::vector<Allocations>& list) {
    constexpr std::size_t most = 5;
    if (list.empty()) return;
    Text text;
    text << title;
    for (std::size_t i = 0; i < list.size() && i < most; ++i) {
      text << (i == 0 ? ": " : ", ") << name(list[i].label) << " (";
      write_quantity(text, static_cast<double>(list[i].bytes), "B");
      if (list[i].count > 1) text << " in " << list[i].count;
      text << ')';
    }
    if (list.size() > most) text << " and " << list.size() - most << " more";
    text_.wrapped(2, text.view());
  }

  void write_memory() {
    for (const MemorySpace& space : profile_.memory) {
      Text text;
      write_quantity(text << name(space.name) << " memory: peak ",
                     static_cast<double>(space.peak_bytes), "B");
      for (const std::string& part : space.peak_region) {
        text << (&part == space.peak_region.data() ? " in " : " > ") << name(part);
      }
      text << "; " << space.allocations << " allocations, ";
      write_quantity(text, static_cast<double>(space.allocated_bytes), "B in all");
      out_ << '\n';
      text_.wrapped(0, text.view());
      write_allocations("at the peak", space.at_peak);
      write_allocations("not freed", space.not_freed);
    }
  }

  void write_device(const Device& device) {
    if (device.activity.empty()) return;
    Table table(
        (Text() << printable(device.runtime) << ' ' << device.index << ": " << name(device.name))
            .view(),
        ranks_);
    Duration in_turn{};
    for (const Activity& activity : device.activity) {
      add_duration(in_turn, activity.time);
      Text label;
      label << (activity.is_transfer ? "  transfers " : "  kernels");
      if (activity.is_transfer && activity.direction) label << in_words(*activity.direction);
      add_cells(table.start_row(label.view()), activity, device.span, mark::none);
    }
    const auto add = [&](const char* label, Duration time) {
      Activity only_time;
      only_time.time = time;
      add_cells(table.start_row(label), only_time, device.span,
                estimated_if(device.busy_is_estimate));
    };
    add("  hidden by overlap", in_turn > device.busy ? in_turn - device.busy : Duration{});
    if (device.busy_with_kernels.count() > 0 && device.busy_with_transfers.count() > 0)
      add("  kernel and transfer at once", device.overlap());
    add(device.has_all_work ? "  idle" : "  unobserved", device.span - device.busy);
    write(table);
  }

  void write_notes(Text& out) const {
    for (std::size_t i = layout_.first_note; i < profile_.notes.size(); ++i)
      out << "note: " << printable(profile_.notes[i]) << '\n';
  }

  void write_footnotes() {
    Text notes;
    if ((marks_ & mark::estimated) != 0) notes << "~ estimated\n";
    if ((marks_ & mark::summed) != 0) notes << "* summed over threads\n";
    if ((marks_ & mark::one_thread) != 0)
      notes << "> counted only on the thread that ran the scope, not on its team\n";
    if (ranks_ > 1)
      notes << "Total times are means over all ranks. Calls, bytes and counts are sums.\n";
    if ((marks_ & mark::upper_bound) != 0)
      notes << "< too short for events to time well: an upper bound, with no rates\n";
    if (profile_.regions.size() > shown_.size()) {
      notes << "Folded to the " << shown_.size() << " longest of " << profile_.regions.size()
            << " regions. JSON output holds them all.\n";
    }
    if (!is_partial_) write_notes(notes);
    if (!notes.view().empty()) out_ << '\n' << notes.view();
  }

  [[nodiscard]] std::string headline(const Finding& finding, std::size_t number) const {
    Text line;
    line << number << ". " << in_words(finding.rule);
    if (finding.region) line << " in " << unbroken(label(profile_.regions[*finding.region]));
    if (finding.other_regions > 0)
      line << (finding.region ? " and " : ", also in ") << finding.other_regions
           << (finding.region ? " more" : " regions");
    if (finding.gain) {
      line << ": could gain " << unbroken(spelt(*finding.gain, Unit::nanoseconds));
      write_percent(line << " (", nanoseconds(*finding.gain) / nanoseconds(profile_.elapsed));
      line << ')';
    }
    return line.take();
  }

  void write_finding(PlainWriter& text, const Finding& finding, std::size_t number) const {
    text.wrapped(0, headline(finding, number));
    text.wrapped(3, finding.evidence);
    text.wrapped(3, concatenate("Try: ", finding.advice));
  }

  void write_findings() {
    std::size_t number = 0;
    for (const Finding& finding : findings(profile_)) {
      if (number == 0) out_ << "\nfindings (gains are estimates)\n";
      write_finding(text_, finding, ++number);
    }
  }

  const Profile& profile_;
  const TextLayout& layout_;
  Text& out_;
  PlainWriter text_;
  const bool is_partial_ = profile_.find_metadata<bool>("partial") != nullptr;
  const double ranks_ = ranks_in(profile_);
  const Array<SubtreeTotals> subtrees_ = subtree_totals(profile_);
  const Array<std::size_t> shown_ = longest_regions(
      profile_.regions, layout_.max_regions > 0 ? layout_.max_regions : usual_rows(profile_));
  std::vector<std::string> labels_;  // Of the regions that are shown.
  bool (*has_own_table)(const Profile&, std::string_view topic) = nullptr;
  Marks marks_ = mark::none;  // Those that need a footnote.
};

inline void write_text(const Profile& profile, const TextLayout& layout, Text& out) {
  if (profile.presenter != nullptr) return profile.presenter->write_text(profile, layout, out);
  TextReport(profile, layout, out).write();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
