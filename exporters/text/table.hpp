#ifndef PERFSCOPE_EXPORTERS_TEXT_TABLE_HPP
#define PERFSCOPE_EXPORTERS_TEXT_TABLE_HPP

#include <cstddef>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Labels on the left and figures on the right, within a width. Empty columns are left out, and so
/// are the last ones if there is no room. A long label gets lines of its own.
class Table {
 public:
  /// The first row holds the headings.
  explicit Table(std::size_t figures_per_row) : columns_(figures_per_row + 1) {}

  /// Cells come row by row, each row's label first.
  void add(std::string_view cell) { cells_.push_back(concatenate(cell)); }

  [[nodiscard]] bool has_rows() const noexcept { return cells_.size() > columns_; }

  void write(Text& out, std::size_t width) const {
    Array<std::size_t> widths(columns_);
    fit_columns(widths, width);
    for (std::size_t row = 0; row < cells_.size(); row += columns_) {
      std::size_t gap = write_label(out, cells_[row], widths[0], width);
      for (std::size_t column = 1; column < columns_; ++column) {
        const std::string& cell = cells_[row + column];
        gap += widths[column];
        if (widths[column] == 0 || cell.empty()) continue;
        out.repeat(' ', gap - display_width(cell)) << cell;
        gap = 0;
      }
      out << '\n';
    }
  }

 private:
  /// With the two spaces before each figure; 0 for a column that is left out.
  void fit_columns(Array<std::size_t>& widths, std::size_t width) const {
    for (std::size_t i = cells_.size(); i-- > 0;) {
      std::size_t& column = widths[i % columns_];
      if (cells_[i].empty() || (i < columns_ && column == 0)) continue;
      const std::size_t needed = display_width(cells_[i]) + (i % columns_ > 0 ? 2 : 0);
      if (needed > column) column = needed;
    }
    const std::size_t label_share = widths[0] < width * 2 / 5 ? widths[0] : width * 2 / 5;
    std::size_t left = width - label_share;
    bool full = false;
    for (std::size_t column = 1; column < columns_; ++column) {
      full = full || widths[column] > left;
      if (full) widths[column] = 0;
      left -= widths[column];
    }
    if (widths[0] > label_share + left) widths[0] = label_share + left;
  }

  /// Returns how many cells of the label column are still free.
  static std::size_t write_label(Text& out, std::string_view label, std::size_t column,
                                 std::size_t width) {
    const std::size_t needed = display_width(label);
    if (needed <= column) {
      out << label;
      return column - needed;
    }
    std::size_t indent = 0;
    for (; indent < width / 2 && label[indent] == ' ' && indent + 1 < label.size();) ++indent;
    label.remove_prefix(indent);
    while (!label.empty()) out.repeat(' ', indent) << take_cells(label, width - indent) << '\n';
    return column;
  }

  std::size_t columns_;
  std::vector<std::string> cells_;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
