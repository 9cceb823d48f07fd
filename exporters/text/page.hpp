// What the sections of the text report share.

#ifndef PERFSCOPE_EXPORTERS_TEXT_PAGE_HPP
#define PERFSCOPE_EXPORTERS_TEXT_PAGE_HPP

#include <cstddef>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/subtree_totals.hpp>
#include <string>
#include <string_view>

#include "columns.hpp"
#include "rows.hpp"
#include "table.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

struct TextLayout {
  std::size_t width = 80;
  std::size_t max_regions = 100;
  std::size_t longest_name = ~std::size_t{0};
  std::size_t first_note = 0;  // The reader has seen those before it.
};

struct Page {
  Page(const Profile& source, const TextLayout& wanted, Text& text)
      : profile(source), layout(wanted), out(text) {
    beneath = subtree_totals(profile);
    choose_rows(profile.regions, layout.max_regions, rows);
    for (Row& row : rows) {
      if (row.region != nullptr) row.beneath = &beneath[row.region->id];
    }
  }

  /// A user's text, made safe and not too long.
  [[nodiscard]] std::string name(std::string_view text) const {
    const std::string whole = printable(text.empty() ? "(unnamed)" : text);
    std::string_view rest = whole;
    const std::string_view start = take_cells(rest, layout.longest_name);
    return concatenate(start, rest.empty() ? "" : "...");
  }

  /// Names a region outside the tree.
  [[nodiscard]] std::string label(const Region& region) const {
    Text text;
    if (region.parent) text << name(profile.regions[*region.parent].name) << " > ";
    return (text << name(region.name)).take();
  }

  static Table start_table(const char* title, column::List columns) {
    Table table(columns.count);
    table.add(title);
    for (const column::Column& each : columns) table.add(each.heading);
    return table;
  }

  void add_row(Table& table, std::string_view heading, const Row& row, column::List columns) {
    table.add(heading);
    for (const column::Column& each : columns) {
      Text cell;
      each.figure(cell, row, profile);
      add_cell(table, cell.view());
    }
  }

  void add_cell(Table& table, std::string_view cell) {
    for (const char c : cell.substr(0, 2)) {
      if (first_characters.find(c) == std::string::npos) first_characters += c;
    }
    table.add(cell);
  }

  void write(const Table& table) {
    if (table.has_rows()) table.write(out << '\n', layout.width);
  }

  /// A table of the regions that it `applies` to, if there are any.
  void write_topic(const char* title, column::List columns, bool (*applies)(const Region&)) {
    Table table = start_table(title, columns);
    for (const Row& row : rows) {
      if (row.region != nullptr && applies(*row.region))
        add_row(table, label(*row.region), row, columns);
    }
    write(table);
  }

  /// Prose, broken at spaces. Lines after the first are indented a little more.
  void write_wrapped(std::size_t indent, std::string_view text) {
    for (std::size_t margin = indent; !text.empty(); margin = indent + 2) {
      std::string_view rest = text;
      std::string_view line = take_cells(rest, layout.width - margin);
      const std::size_t space = rest.empty() || rest[0] == ' ' ? line.size() : line.rfind(' ');
      if (space != std::string_view::npos && space > 0) line = line.substr(0, space);
      out.repeat(' ', margin) << line << '\n';
      text.remove_prefix(line.size());
      if (!text.empty() && text[0] == ' ') text.remove_prefix(1);
    }
  }

  const Profile& profile;
  const TextLayout& layout;
  Text& out;
  std::vector<SubtreeTotals> beneath;
  Array<Row> rows;
  std::string first_characters;  // Of the cells so far: these tell which marks need a footnote.
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
