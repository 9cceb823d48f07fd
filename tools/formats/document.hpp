// Paragraphs and tables, so that a report for people is worded once for text and for Markdown.
#ifndef PERFSCOPE_TOOLS_FORMATS_DOCUMENT_HPP
#define PERFSCOPE_TOOLS_FORMATS_DOCUMENT_HPP

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <perfscope/exporters/text.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "analysis.hpp"
#include "command.hpp"

namespace perfscope::tool {

enum class Tone : std::uint8_t { plain, good, bad, doubtful };

/// The first row holds the headings. A row's first cell is a label, and the others are figures.
using Rows = std::vector<Words>;

/// Makes a user's text safe to put in a document.
using Quote = std::string (*)(std::string_view);

class Document {
 public:
  virtual ~Document() = default;
  [[nodiscard]] virtual Quote quote() const = 0;
  virtual void paragraph(std::string_view text, Tone tone) = 0;
  /// One with only headings is left out.
  virtual void table(const Rows& rows) = 0;
};

inline std::string as_time(double nanoseconds) {
  detail::Text text;
  detail::write_duration(text, Duration(std::llround(std::min(std::abs(nanoseconds), 9e18))));
  return text.take();
}

inline std::string as_percent(double fraction) {
  detail::Text text;
  detail::write_percent(text, fraction);
  return text.take();
}

/// The last few names of a region's path, from the level `top` down.
template <class Node>
std::string label_of(const std::vector<Node>& nodes, std::size_t id, std::size_t top = 0) {
  constexpr std::size_t max_names = 4;
  const Ids path = lineage(nodes, id);
  const std::size_t start = std::min(top, path.size() - 1);
  const std::size_t skipped = path.size() - start - std::min(path.size() - start, max_names);
  std::string label = skipped > 0 ? "... > " : "";
  for (std::size_t level = start + skipped; level + 1 < path.size(); ++level)
    label += nodes[path[level]].name + " > ";
  return label + nodes[id].name;
}

/// What tells a region from a plain scope of the same name.
template <class Node>
std::string kind_suffix(const Node& node) {
  if (node.direction) return " [" + detail::in_words(*node.direction) + ']';
  return node.kind == Kind::host ? "" : " [" + detail::in_words(node.kind) + ']';
}

}  // namespace perfscope::tool

#endif
