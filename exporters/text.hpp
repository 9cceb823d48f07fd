// The report for people: the tree, then a table for each topic that the profile has data on.
#ifndef PERFSCOPE_EXPORTERS_TEXT_HPP
#define PERFSCOPE_EXPORTERS_TEXT_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/profile.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text.hpp>
#include <perfscope/support/unicode.hpp>
#include <string>
#include <string_view>

#include "text/columns.hpp"
#include "text/rows.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

struct TextLayout {
  std::size_t width = 80;
  std::size_t most_regions = 100;
  std::size_t longest_name = ~std::size_t{0};
  std::size_t first_note = 0;  // The reader has seen those before it.
};

class TextReport {
 public:
  TextReport(const Profile& profile, const TextLayout& layout, Text& out)
      : profile_(profile), layout_(layout), out_(out) {
    choose_rows(profile.regions, layout.most_regions, rows_);
  }

  PERFSCOPE_COLD void write() {
    write_title();
    write_tree();
    write_topic("on several threads", column::threads, std::size(column::threads),
                [](const Region& region) { return region.threads > 1; });
    write_topic("declared work", column::work, std::size(column::work),
                [](const Region& region) { return region.flops || region.bytes || region.items; });
    write_footnotes();
  }

 private:
  PERFSCOPE_COLD void write_title() {
    out_ << "perfscope: ";
    if (const auto* program = profile_.find_metadata<std::string>("program")) {
      out_ << name(*program) << ", ";
    }
    if (const auto* rank = profile_.find_metadata<std::uint64_t>("rank")) {
      const auto* ranks = profile_.find_metadata<std::uint64_t>("ranks");
      if (ranks == nullptr || *ranks > 1) out_ << "rank " << *rank << ", ";
    }
    write_duration(out_, profile_.elapsed);
    out_ << (profile_.regions.empty() ? " elapsed, no regions recorded\n" : " elapsed\n");
  }

  PERFSCOPE_COLD void write_tree() {
    if (profile_.regions.empty()) return;
    Table table = start_table("region", column::tree, std::size(column::tree));
    // Rows that are no region have only a wall time.
    const auto add = [&](const Row& row, std::string_view label, const Region& region) {
      constexpr std::size_t deepest_indent = 12;
      Text text;
      text.repeat(' ', 2 * (row.depth < deepest_indent ? row.depth : deepest_indent));
      if (row.depth > deepest_indent) text << '[' << row.depth + 1 << "] ";
      add_row(table, (text << label).view(), {&region, row.depth, row.has_children}, column::tree,
              std::size(column::tree));
    };
    Region remainder;
    for (const Row& row : rows_) {
      if (row.region != nullptr) {
        add(row, name(row.region->name) + (row.region->open_calls > 0 ? " (open)" : ""),
            *row.region);
      } else {
        remainder.host.wall = row.folded_time;
        remainder.host.wall_is_estimate = true;  // They may have run side by side.
        add(row, concatenate('(', row.folded, " more)"), remainder);
      }
    }
    if (profile_.outside && 1000 * profile_.outside->count() >= profile_.elapsed.count()) {
      remainder.host.wall = profile_.outside;
      remainder.host.wall_is_estimate = false;
      add({}, "(outside any region)", remainder);
    }
    table.write(out_ << '\n', layout_.width);
  }

  PERFSCOPE_COLD void write_topic(const char* title, const column::Column* columns,
                                  std::size_t count, bool (*applies)(const Region&)) {
    Table table = start_table(title, columns, count);
    for (const Row& row : rows_) {
      if (row.region == nullptr || !applies(*row.region)) continue;
      Text label;
      if (row.region->parent) label << name(profile_.regions[*row.region->parent].name) << " > ";
      add_row(table, (label << name(row.region->name)).view(), row, columns, count);
    }
    if (table.has_rows()) table.write(out_ << '\n', layout_.width);
  }

  PERFSCOPE_COLD void write_footnotes() {
    Text notes;
    if (has_estimate_) notes << column::estimate_mark << " estimated\n";
    if (has_sum_) notes << column::sum_mark << " summed over threads\n";
    if (profile_.regions.size() > layout_.most_regions) {
      notes << "Folded to the " << layout_.most_regions << " longest of " << profile_.regions.size()
            << " regions. JSON output holds them all.\n";
    }
    for (std::size_t i = layout_.first_note; i < profile_.notes.size(); ++i) {
      notes << "note: " << printable(profile_.notes[i]) << '\n';
    }
    if (!notes.view().empty()) out_ << '\n' << notes.view();
  }

  PERFSCOPE_COLD static Table start_table(const char* title, const column::Column* columns,
                                          std::size_t count) {
    Table table(count);
    table.add(title);
    for (std::size_t i = 0; i < count; ++i) table.add(columns[i].heading);
    return table;
  }

  PERFSCOPE_COLD void add_row(Table& table, std::string_view label, const Row& row,
                              const column::Column* columns, std::size_t count) {
    table.add(label);
    for (std::size_t i = 0; i < count; ++i) {
      Text cell;
      columns[i].figure(cell, row, profile_);
      has_estimate_ = has_estimate_ || *cell.c_str() == column::estimate_mark;
      has_sum_ = has_sum_ || *cell.c_str() == column::sum_mark;
      table.add(cell.view());
    }
  }

  [[nodiscard]] PERFSCOPE_COLD std::string name(std::string_view text) const {
    const std::string whole = printable(text.empty() ? "(unnamed)" : text);
    std::string_view rest = whole;
    const std::string_view start = take_cells(rest, layout_.longest_name);
    return concatenate(start, rest.empty() ? "" : "...");
  }

  const Profile& profile_;
  const TextLayout& layout_;
  Text& out_;
  Array<Row> rows_;
  bool has_estimate_ = false;
  bool has_sum_ = false;
};

PERFSCOPE_COLD void write_text(const Profile& profile, const TextLayout& layout, Text& out) {
  TextReport(profile, layout, out).write();
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
