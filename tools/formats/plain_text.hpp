#ifndef PERFSCOPE_TOOLS_FORMATS_PLAIN_TEXT_HPP
#define PERFSCOPE_TOOLS_FORMATS_PLAIN_TEXT_HPP

#include <perfscope/exporters/text.hpp>
#include <string>
#include <string_view>

#include "formats/document.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {

class PlainText : public Document {
 public:
  explicit PlainText(Sink& out) : out_(out) {}

  static std::string safe(std::string_view text) {
    return detail::printable(text.empty() ? "(unnamed)" : text);
  }

  [[nodiscard]] Quote quote() const override { return &safe; }

  void paragraph(std::string_view text, Tone tone) override {
    constexpr const char* colours[] = {"", "\x1b[1;32m", "\x1b[1;31m", "\x1b[1;33m"};
    if (last_ == Block::table) out_ << '\n';
    const bool coloured = out_.has_colour && tone != Tone::plain;
    out_ << (coloured ? colours[static_cast<std::size_t>(tone)] : "") << text
         << (coloured ? "\x1b[0m\n" : "\n");
    last_ = Block::paragraph;
  }

  void table(const Rows& rows) override {
    if (rows.size() < 2) return;
    detail::Table table(rows.front().size() - 1);
    std::size_t figures_width = 0;
    for (const Words& row : rows) {
      for (const std::string& cell : row) table.add(cell);
    }
    for (std::size_t column = 1; column < rows.front().size(); ++column) {
      std::size_t widest = 0;
      for (const Words& row : rows) widest = std::max(widest, row[column].size());
      figures_width += widest + 2;
    }
    // A Table drops the figures that do not fit in 3/5 of its width, and these are all needed.
    table.write(out_ << (last_ == Block::none ? "" : "\n"),
                std::max(out_.layout.width, figures_width * 5 / 3 + 1));
    last_ = Block::table;
  }

 private:
  enum class Block : std::uint8_t { none, paragraph, table };

  Sink& out_;
  Block last_ = Block::none;
};

/// The format that writes what `describe` says as a `Markup` document.
template <class Markup, auto describe, class Result>
void write_as(const Result& result, Sink& out) {
  Markup document(out);
  describe(result, document);
}

}  // namespace perfscope::tool

#endif
