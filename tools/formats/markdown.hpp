// GitHub's Markdown, for a pull request.
#ifndef PERFSCOPE_TOOLS_FORMATS_MARKDOWN_HPP
#define PERFSCOPE_TOOLS_FORMATS_MARKDOWN_HPP

#include <string>
#include <string_view>

#include "formats/document.hpp"
#include "formats/plain_text.hpp"

namespace perfscope::tool {

class Markdown : public Document {
 public:
  explicit Markdown(detail::Text& out) : out_(out) {}

  /// A code span: unlike backslashes, it also stops links, mentions and issue references.
  [[nodiscard]] Quote quote() const override {
    return [](std::string_view text) {
      const std::string code = PlainText::safe(text);
      std::size_t longest = 0;
      std::size_t ticks = 0;
      for (const char c : code) longest = std::max(longest, ticks = c == '`' ? ticks + 1 : 0);
      const std::string fence(longest + 1, '`');
      const char* const space = longest > 0 ? " " : "";
      return detail::concatenate(fence, space, code, space, fence);
    };
  }

  void paragraph(std::string_view text, Tone tone) override {
    const char* const mark = tone == Tone::plain ? "" : "**";
    out_ << mark << text << mark << "\n\n";
  }

  void table(const Rows& rows) override {
    if (rows.size() < 2) return;
    for (const Words& row : rows) {
      for (const std::string& cell : row) write_cell(cell);
      out_ << "|\n";
      if (&row != rows.data()) continue;
      for (const std::string& cell : row) out_ << (&cell == row.data() ? "|---" : "|--:");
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

  detail::Text& out_;
};

}  // namespace perfscope::tool

#endif
