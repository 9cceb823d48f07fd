#ifndef PERFSCOPE_TOOLS_FORMATS_JSON_FIELDS_HPP
#define PERFSCOPE_TOOLS_FORMATS_JSON_FIELDS_HPP

#include <optional>
#include <perfscope/exporters/json.hpp>
#include <string>
#include <string_view>
#include <type_traits>

#include "analysis.hpp"
#include "support/outputs.hpp"

namespace perfscope::tool {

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

}  // namespace perfscope::tool

#endif
