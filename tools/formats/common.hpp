// What the results of all commands share: words for people, and JSON for scripts and the HTML page.

#ifndef PERFSCOPE_TOOLS_FORMATS_COMMON_HPP
#define PERFSCOPE_TOOLS_FORMATS_COMMON_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/exporters/json.hpp>
#include <perfscope/exporters/markdown.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "analysis.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {

using detail::Document;
using detail::kind_suffix;
using detail::Markdown;
using detail::PlainText;
using detail::Quote;
using detail::Table;
using detail::Tone;

inline std::string as_time(double nanoseconds) {
  return detail::spelt(std::round(std::min(std::abs(nanoseconds), 9e18)), Unit::nanoseconds);
}

inline std::string as_percent(double fraction) {
  detail::Text text;
  detail::write_percent(text, fraction);
  return text.take();
}

/// Names that a compiler or a library made up can fill a screen.
template <class Node>
std::string short_name_of(const Node& region) {
  constexpr std::size_t longest = 80;
  return region.kind == Kind::host ? region.name : shortened(region.name, longest);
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
    label += short_name_of(nodes[path[level]]) + " > ";
  return label + short_name_of(nodes[id]);
}

/// Writes the JSON of the command's own results.
class JsonFields : public detail::JsonWriter {
 public:
  JsonFields(Sink& out, detail::JsonIn place) : JsonWriter(out, place), out_(out) {}

  /// Opens the outermost object.
  void start(std::string_view format) {
    open('{');
    field("format", format).field("version", 1);
  }

  void finish() {
    close('}');
    out_ << '\n';
  }

  template <class T>
  JsonFields& field(std::string_view name, const T& item) {
    key(name);
    put(item);
    return *this;
  }

  /// Whole nanoseconds.
  JsonFields& time(std::string_view name, std::optional<double> nanoseconds) {
    if (!nanoseconds) return field(name, nanoseconds);
    return field(name,
                 static_cast<std::int64_t>(std::llround(std::clamp(*nanoseconds, -9e18, 9e18))));
  }

  JsonFields& identity(std::size_t id, const Identity& region) {
    field("id", id)
        .field("parent", region.parent)
        .field("name", region.name)
        .field("kind", region.kind);
    return region.direction ? field("direction", region.direction) : *this;
  }

  /// A list of `count` objects, a line each, whose fields `write(index)` gives.
  template <class Write>
  void objects(std::string_view name, std::size_t count, Write write) {
    key(name).open('[');
    for (std::size_t i = 0; i < count; ++i) {
      new_line().open('{');
      write(i);
      close('}');
      out_.checkpoint();
    }
    close(']');
  }

 private:
  template <class T>
  void put(const T& item) {
    if constexpr (std::is_enum_v<T>) {
      string(to_string(item));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      string(item);
    } else {
      value(item);
    }
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    maybe ? put(*maybe) : null();
  }
  void put(const Words& list) {
    open('[');
    for (const std::string& item : list) string(item);
    close(']');
  }

  Sink& out_;
};

/// The format that writes what `fill` gives as a JSON file.
template <auto fill, class Result>
void write_as_json(const Result& result, Sink& out) {
  fill(result, out, detail::JsonIn::file);
}

namespace page {
#include "page.inc"
}  // namespace page

/// One page serves every result: it holds the result's JSON, and the scripts in html/ draw it.
template <auto fill, class Result>
void write_as_html(const Result& result, Sink& out) {
  out << page::before_data;
  fill(result, out, detail::JsonIn::html);
  out << page::after_data;
}

/// The format that writes what `describe` says as a `Markup` document.
template <class Markup, auto describe, class Result>
void write_as(const Result& result, Sink& out) {
  Markup document(out, out.layout);
  describe(result, document);
}

}  // namespace perfscope::tool

#endif
