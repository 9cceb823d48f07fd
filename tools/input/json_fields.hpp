// Reads whatever Fields lists. Keys may come in any order, and unknown ones are passed over. Most
// may be missing, as they are in files from before they were added.

#ifndef PERFSCOPE_TOOLS_INPUT_JSON_FIELDS_HPP
#define PERFSCOPE_TOOLS_INPUT_JSON_FIELDS_HPP

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <perfscope/profile/fields.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "analysis.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace perfscope::tool {

/// An entry of a profile's "metrics".
struct DeclaredMetric {
  Metric metric;
  std::string key;  ///< Of its topic in a region.
};

}  // namespace perfscope::tool

template <>
struct perfscope::detail::Fields<perfscope::tool::DeclaredMetric> {
  template <class Visit>
  static void each(Visit& visit, tool::DeclaredMetric& declared) {
    visit("topic", declared.metric.topic);
    visit("key", declared.key);
    visit("name", declared.metric.name);
    visit("unit", declared.metric.unit);
    visit("merge", declared.metric.merge);
  }
};

namespace perfscope::tool {

/// Where a value is, for error messages. The top one's `name` is the file's.
struct JsonPath {
  [[nodiscard]] std::string path() const {
    if (above->above == nullptr) return std::string(name);
    return above->path() + (index ? fmt::format("[{}]", *index) : '.' + detail::printable(name));
  }
  [[nodiscard]] std::string_view file() const { return above != nullptr ? above->file() : name; }
  [[noreturn]] void reject(std::string_view problem) const {
    reject_file(file(), fmt::format("{} {}", path(), problem));
  }

  std::string_view name;
  const JsonPath* above = nullptr;
  std::optional<std::size_t> index = std::nullopt;
};

/// The keys that a file must have, since a default would give wrong figures.
template <class T>
constexpr bool is_required(std::string_view key) {
  if constexpr (std::is_same_v<T, Profile>) return key == "regions";
  if constexpr (std::is_same_v<T, Region>)
    return key == "id" || key == "parent" || key == "name" || key == "kind" || key == "calls" ||
           key == "host";
  if constexpr (std::is_same_v<T, Times>)
    return key == "total_ns" || key == "self_ns" || key == "first_ns" || key == "min_ns" ||
           key == "max_ns";
  if constexpr (std::is_same_v<T, Frame>) return key == "function";
  if constexpr (std::is_same_v<T, Machine>) return key == "threads" || key == "roofs";
  return std::is_same_v<T, Roof> || std::is_same_v<T, DeclaredMetric>;
}

class FieldReader {
 public:
  using Element = simdjson::dom::element;
  using Object = simdjson::dom::object;
  using Array = simdjson::dom::array;

  template <class T>
  static void read_fields(Object object, T& target, const JsonPath& place) {
    FieldReader reader(object, place, &is_required<T>);
    detail::Fields<T>::each(reader, target);
    if constexpr (std::is_same_v<T, Region> || std::is_same_v<T, Profile>) {
      detail::ExtrasOf<T> found;
      const int before = reader.found_;
      detail::Fields<detail::ExtrasOf<T>>::each(reader, found);
      if (reader.found_ > before) detail::edit_extras(target) = std::move(found);
    }
    if constexpr (std::is_same_v<T, Region>) {
      if (target.name.find(detail::replacement_character) != std::string::npos)
        reader.restore_name(target.name);
    }
  }

  /// A region's metrics are under the keys of their topics, where `read_metrics` finds them.
  void operator()(std::string_view, std::vector<Metric>&, detail::Presence) {}

  /// Reads one key of a profile, if it is there. A list's items are added to those that it has.
  template <class T>
  static void read_key(Object document, std::string_view key, T& member, const JsonPath& top) {
    FieldReader(document, top, &is_required<Profile>)(key, member, detail::Presence::if_set);
  }

  /// Gives metrics to the document's regions, which have been read already, from `id` on.
  static void read_metrics(Object document, const std::vector<DeclaredMetric>& declared,
                           std::vector<Region>& regions, std::size_t id, const JsonPath& top) {
    if (declared.empty()) return;
    const JsonPath list{"regions", &top};
    const Array elements = document["regions"].get_array().value();
    for (const Element element : elements) {
      const JsonPath place{{}, &list, id};
      for (const DeclaredMetric& metric : declared)
        read_metric(element, metric, regions[id], place);
      ++id;
    }
  }

  template <class T>
  void operator()(std::string_view key, T& member,
                  detail::Presence presence = detail::Presence::always) {
    const std::optional<Element> value = find(key);
    const JsonPath place{key, &place_};
    if (!value && presence == detail::Presence::always && is_required_(key))
      place.reject("is missing");
    // A profile that was made of Caliper's may lack these counts.
    const bool may_be_null =
        presence != detail::Presence::always || key == "calls" || key == "threads";
    if (!value || (value->is_null() && may_be_null)) return;
    ++found_;
    read(*value, member, place);
  }

 private:
  FieldReader(Object object, const JsonPath& place, bool (*required)(std::string_view))
      : next_(object.begin()), end_(object.end()), place_(place), is_required_(required) {}

  /// perfscope writes keys in the order in which they are read, and none is read twice.
  [[gnu::noinline]] std::optional<Element> find(std::string_view key) {
    for (auto field = next_; field != end_; ++field) {
      if (!field.key_equals(key)) continue;
      if (field == next_) ++next_;
      return field.value();
    }
    return std::nullopt;
  }

  static void read_metric(Element element, const DeclaredMetric& declared, Region& region,
                          const JsonPath& place) {
    Element topic;
    if (element[declared.key].get(topic) != simdjson::SUCCESS || topic.is_null()) return;
    const JsonPath topic_place{declared.key, &place};
    FieldReader reader(as<Object>(topic, topic_place, "must be an object"), topic_place,
                       &is_required<Metric>);
    std::optional<std::uint64_t> value;
    reader(declared.metric.name, value);
    if (value) region.metrics.emplace_back(declared.metric).value = *value;
  }

  void restore_name(std::string& name) {
    std::string hex;
    (*this)("name_hex", hex);
    if (!hex.empty()) name.clear();
    for (std::size_t i = 0; i < hex.size(); i += 2) {
      unsigned char byte = 0;
      const char* const end = &hex[i] + 2;
      if (i + 1 == hex.size() || std::from_chars(&hex[i], end, byte, 16).ptr != end)
        JsonPath{"name_hex", &place_}.reject("must be pairs of hexadecimal digits");
      name += static_cast<char>(byte);
    }
  }

  template <class T>
  static T as(Element value, const JsonPath& place, const char* demand) {
    T result{};
    if (value.get(result) != simdjson::SUCCESS) place.reject(demand);
    return result;
  }

  /// Some JSON tools rewrite 1000000 as 1e6 or 1000000.0.
  template <class Integer>
  [[gnu::noinline]] static Integer whole_number(Element value, const JsonPath& place,
                                                Integer least) {
    constexpr Integer most = std::numeric_limits<Integer>::max();
    std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t> whole = 0;
    if (value.get(whole) == simdjson::SUCCESS && whole >= least && whole <= most)
      return static_cast<Integer>(whole);
    double real = 0;
    if (value.get(real) != simdjson::SUCCESS || real != std::floor(real) ||
        real < static_cast<double>(least) || real >= static_cast<double>(most)) {
      place.reject(fmt::format("must be a whole number from {} to {}", least, most));
    }
    return static_cast<Integer>(real);
  }

  template <class Enum>
  static Enum named_value(Element value, const JsonPath& place) {
    const auto name = as<std::string_view>(value, place, "must be a string");
    if (const std::optional<Enum> found = value_named<Enum>(name)) return *found;
    place.reject(fmt::format("is {}, which this perfscope does not know", detail::quoted(name)));
  }

  template <class T>
  static void read(Element value, T& target, const JsonPath& place) {
    if constexpr (detail::is_optional<T>) {
      if (!value.is_null()) read(value, target.emplace(), place);
    } else if constexpr (std::is_same_v<T, bool>) {
      target = as<bool>(value, place, "must be true or false");
    } else if constexpr (std::is_integral_v<T>) {
      target = whole_number(value, place, std::numeric_limits<T>::min());
    } else if constexpr (std::is_same_v<T, Duration>) {
      target = Duration(whole_number(value, place, Duration::rep{0}));
    } else if constexpr (std::is_floating_point_v<T>) {
      // The writer has only null for a number that is not finite.
      target = value.is_null() ? std::nan("") : as<double>(value, place, "must be a number");
    } else if constexpr (std::is_same_v<T, std::string>) {
      target = as<std::string_view>(value, place, "must be a string");
    } else if constexpr (std::is_enum_v<T>) {
      target = named_value<T>(value, place);
    } else {
      read_fields(as<Object>(value, place, "must be an object"), target, place);
    }
  }

  template <class T>
  static void read(Element value, std::vector<T>& list, const JsonPath& place) {
    if constexpr (std::is_same_v<T, Metadatum> || std::is_same_v<T, Counter>) {
      for (const auto field : as<Object>(value, place, "must be an object")) {
        if (!field.value.is_object() && !field.value.is_array())
          read_entry(field.value, list.emplace_back(), {field.key, &place});
      }
    } else {
      const auto items = as<Array>(value, place, "must be an array");
      list.reserve(items.size());
      for (const Element item : items) {
        const JsonPath item_place{{}, &place, list.size()};
        read(item, list.emplace_back(), item_place);
      }
    }
  }

  static void read(Element value, Bin& bin, const JsonPath& place) {
    constexpr const char* demand = "must be a duration and a count";
    const auto pair = as<Array>(value, place, demand);
    if (pair.size() != 2) place.reject(demand);
    read(*pair.begin(), bin.duration, place);
    read(*++pair.begin(), bin.calls, place);
  }

  static void read_entry(Element value, Counter& counter, const JsonPath& place) {
    counter.event = place.name;
    read(value, counter.count, place);
  }

  static void read_entry(Element value, Metadatum& entry, const JsonPath& place) {
    entry.key = place.name;
    if (!set_as<std::uint64_t, std::int64_t, double, bool, std::string_view>(value, entry.value))
      entry.value.set(std::nan(""));
  }

  /// Takes the first of `Types` that fits.
  template <class... Types>
  static bool set_as(Element value, Value& target) {
    return ((value.is<Types>() && (target.set(value.get<Types>().value_unsafe()), true)) || ...);
  }

  Object::iterator next_;  // All before it have been read.
  Object::iterator end_;
  const JsonPath& place_;
  bool (*is_required_)(std::string_view);
  int found_ = 0;
};

}  // namespace perfscope::tool

#endif
