// Tables, and how they and paragraphs are laid out as plain text.

#ifndef PERFSCOPE_EXPORTERS_PLAIN_HPP
#define PERFSCOPE_EXPORTERS_PLAIN_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/topic.hpp>
#include <perfscope/profile/units.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Rows of a label and figures. The first row holds the headings.
class Table final : public Row {
 public:
  /// For rows that are added whole.
  explicit Table(std::vector<std::string> headings) noexcept : headings_(std::move(headings)) {}

  /// For rows that are filled cell by cell. The first of them gives the headings.
  explicit Table(std::string_view title, double all_ranks = 1) : may_drop_columns(true) {
    ranks = all_ranks;
    append(headings_, title);
  }

  void add_row(std::vector<std::string> cells) {
    for (std::string& cell : cells) cells_.push_back(std::move(cell));
    ++rows_;
  }

  Row& start_row(std::string_view label) {
    label_ = label;
    awaits_first_cell_ = true;
    return *this;
  }

  void add(std::string_view heading, Quantity quantity, Unit unit, Marks marks) override {
    if (quantity.known) marks_ |= marks;
    add_text(heading, spelt(quantity, unit, marks));
  }

  void add_text(std::string_view heading, std::string_view text) override {
    if (awaits_first_cell_) {
      append(cells_, label_);
      ++rows_;
    }
    awaits_first_cell_ = false;
    if (rows_ == 2) append(headings_, heading);
    append(cells_, text);
  }

  [[nodiscard]] std::size_t rows() const noexcept { return rows_; }
  [[nodiscard]] std::size_t columns() const noexcept { return headings_.size(); }

  /// All that its cells have.
  [[nodiscard]] Marks marks() const noexcept { return marks_; }

  [[nodiscard]] const std::string& at(std::size_t row, std::size_t column) const noexcept {
    return row == 0 ? headings_[column] : cells_[(row - 1) * columns() + column];
  }

  /// Whether the last columns are left out if there is no room. Otherwise the table gets wider.
  bool may_drop_columns = false;

 private:
  /// Each further way to add to a vector, such as `emplace_back`, is slow to compile.
  static void append(std::vector<std::string>& list, std::string_view text) {
    std::string copy(text);
    list.push_back(std::move(copy));
  }

  std::vector<std::string> headings_;
  std::vector<std::string> cells_;
  std::size_t rows_ = 1;
  std::string label_;
  bool awaits_first_cell_ = false;

  Marks marks_ = mark::none;
};

struct TextLayout {
  std::size_t width = 80;
  std::size_t max_regions = 0;  ///< 0 leaves it to the report.
  std::size_t longest_name = ~std::size_t{0};
  std::size_t first_note = 0;  ///< The reader has seen the notes before this one.
  bool has_colour = false;
};

/// Stands for a space at which no line breaks. No user's text holds it once that is safe to show.
inline constexpr char unbroken_space = '\x7f';

inline std::string unbroken(std::string_view name) {
  Text text;
  for (const char c : name) text << (c == ' ' ? unbroken_space : c);
  return text.take();
}

class PlainWriter {
 public:
  PlainWriter(Text& out, const TextLayout& layout) noexcept : out_(out), layout_(layout) {}

  static std::string safe(std::string_view text) {
    return printable(text.empty() ? "(unnamed)" : text);
  }

  void write_paragraph(std::string_view text) {
    out_ << (last_ == Block::table ? "\n" : "") << text << '\n';
    last_ = Block::paragraph;
  }

  /// Labels go on the left and figures on the right. Empty columns are left out.
  void write_table(const Table& table) {
    if (table.rows() < 2) return;
    if (last_ != Block::none) out_ << '\n';
    last_ = Block::table;
    const std::size_t width = width_for(table);
    const Array<std::size_t> widths = fit_columns(table, width);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      std::size_t gap = write_label(table.at(row, 0), widths[0]);
      for (std::size_t column = 1; column < table.columns(); ++column) {
        const std::string& cell = table.at(row, column);
        gap += widths[column];
        if (widths[column] == 0 || cell.empty()) continue;
        out_.repeat(' ', gap - display_width(cell)) << cell;
        gap = 0;
      }
      out_ << '\n';
    }
  }

  /// Breaks the text only at spaces, and indents the lines after the first a little more.
  void wrapped(std::size_t indent, std::string_view text) {
    for (std::size_t margin = indent; !text.empty(); margin = indent + 2) {
      std::string_view rest = text;
      const std::size_t fits = take_cells(rest, layout_.width - margin).size();
      std::size_t end = rest.empty() ? fits : text.rfind(' ', fits);
      if (end == std::string_view::npos || end == 0) end = std::min(text.find(' ', 1), text.size());
      out_.repeat(' ', margin);
      for (const char c : text.substr(0, end)) out_ << (c == unbroken_space ? ' ' : c);
      out_ << '\n';
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }

 private:
  enum class Block : std::uint8_t { none, paragraph, table };

  /// Labels may take 2/5 of the width, so a table that needs all its figures can be wider.
  [[nodiscard]] std::size_t width_for(const Table& table) const noexcept {
    if (table.may_drop_columns) return layout_.width;
    std::size_t figures = 0;
    for (std::size_t column = 1; column < table.columns(); ++column) {
      std::size_t widest = 0;
      for (std::size_t row = 0; row < table.rows(); ++row)
        widest = std::max(widest, table.at(row, column).size());
      figures += widest + 2;
    }
    return std::max(layout_.width, figures * 5 / 3 + 1);
  }

  /// Each width includes the two spaces before a figure, and is 0 for a column that is left out.
  static Array<std::size_t> fit_columns(const Table& table, std::size_t width) {
    Array<std::size_t> widths(table.columns());
    for (std::size_t column = 0; column < table.columns(); ++column) {
      for (std::size_t row = table.rows(); row-- > 0;) {
        const std::string& cell = table.at(row, column);
        if (cell.empty() || (row == 0 && widths[column] == 0)) continue;
        widths[column] = std::max(widths[column], display_width(cell) + (column > 0 ? 2 : 0));
      }
    }
    const std::size_t label_share = std::min(widths[0], width * 2 / 5);
    std::size_t left = width - label_share;
    bool full = false;
    for (std::size_t column = 1; column < table.columns(); ++column) {
      full = full || widths[column] > left;
      if (full) widths[column] = 0;
      left -= widths[column];
    }
    widths[0] = std::min(widths[0], label_share + left);
    return widths;
  }

  /// A long label gets a line of its own. Returns how much of the label column is still free.
  std::size_t write_label(std::string_view label, std::size_t column) {
    const std::size_t needed = display_width(label);
    for (std::size_t width = needed; width > layout_.width && label[0] == ' ' && label.size() > 1;
         --width)
      label.remove_prefix(1);
    out_ << label << (needed <= column ? "" : "\n");
    return needed <= column ? column - needed : column;
  }

  Text& out_;
  const TextLayout& layout_;
  Block last_ = Block::none;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
