// A document in GitHub's Markdown, for a pull request. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_MARKDOWN_HPP
#define PERFSCOPE_EXPORTERS_MARKDOWN_HPP

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "document.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

class Markdown final : public Document {
 public:
  Markdown(Text& out, const TextLayout&) : out_(out) {}

  /// A code span: unlike backslashes, it also stops links, mentions and issue references.
  [[nodiscard]] Quote quote() const override {
    return [](std::string_view text) {
      const std::string code = PlainText::safe(text);
      std::size_t longest = 0;
      std::size_t ticks = 0;
      for (const char c : code) longest = std::max(longest, ticks = c == '`' ? ticks + 1 : 0);
      const std::string fence(longest + 1, '`');
      const char* const space = longest > 0 ? " " : "";
      return concatenate(fence, space, code, space, fence);
    };
  }

  void paragraph(std::string_view text, Tone tone = Tone::plain) override {
    const char* const bold = tone == Tone::plain ? "" : "**";
    out_ << bold << text << bold << "\n\n";
  }

  void table(const Table& table) override {
    if (table.rows() < 2) return;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (std::size_t column = 0; column < table.columns(); ++column)
        write_cell(table.at(row, column));
      out_ << "|\n";
      if (row > 0) continue;
      for (std::size_t column = 0; column < table.columns(); ++column)
        out_ << (column == 0 ? "|---" : "|--:");
      out_ << "|\n";
    }
    out_ << '\n';
  }

 private:
  /// A bar ends a cell even inside a code span.
  void write_cell(std::string_view cell) {
    out_ << "| ";
    for (const char c : cell) out_ << (c == '|' ? "\\" : "") << c;
    out_ << ' ';
  }

  Text& out_;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
