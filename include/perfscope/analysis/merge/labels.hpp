// Merges metadata, tags and notes.

#ifndef PERFSCOPE_ANALYSIS_MERGE_LABELS_HPP
#define PERFSCOPE_ANALYSIS_MERGE_LABELS_HPP

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline constexpr auto key = by<&Metadatum::key>;

/// Orders all values: truth values, numbers, then text. A long double holds any 64-bit integer.
inline std::tuple<int, long double, std::string_view, int> order_of(const Value& value) noexcept {
  std::tuple<int, long double, std::string_view, int> order;
  value.visit([&order](const auto& held) {
    using T = std::decay_t<decltype(held)>;
    if constexpr (std::is_same_v<T, std::string>) {
      order = {3, 0, held, 0};
    } else if constexpr (std::is_same_v<T, double>) {
      order = {is_finite(held) ? 1 : 2, is_finite(held) ? held : 0, {}, std::signbit(held) ? 2 : 3};
    } else {
      order = {std::is_same_v<T, bool> ? 0 : 1,
               static_cast<long double>(held),
               {},
               std::is_signed_v<T> ? 1 : 0};
    }
  });
  return order;
}

/// Moves what `other` does not share from the profile's metadata to its ranges.
inline void set_aside_differences(Profile& profile, const std::vector<Metadatum>& other) {
  std::vector<Metadatum> common;
  std::vector<Metadatum> least;
  auto match = other.begin();
  for (Metadatum& own : profile.metadata) {
    while (match != other.end() && match->key < own.key) ++match;
    const bool same = match != other.end() && match->key == own.key &&
                      order_of(match->value) == order_of(own.value);
    (same ? common : least).push_back(std::move(own));
  }
  profile.metadata = std::move(common);
  std::vector<Metadatum> greatest = least;
  const auto ignore = [](const Metadatum&, const Metadatum&) {};
  unite(profile.metadata_min, least, key, ignore);
  unite(profile.metadata_max, greatest, key, ignore);
}

inline void combine_metadata(Profile& into, Profile& from) {
  set_aside_differences(into, from.metadata);
  set_aside_differences(from, into.metadata);
  unite(into.metadata_min, from.metadata_min, key, [](Metadatum& own, Metadatum& other) {
    if (order_of(other.value) < order_of(own.value)) own = std::move(other);
  });
  unite(into.metadata_max, from.metadata_max, key, [](Metadatum& own, Metadatum& other) {
    if (order_of(own.value) < order_of(other.value)) own = std::move(other);
  });
}

template <class String>
void sort_uniquely(std::vector<String>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

inline void unite_texts(std::vector<std::string>& into, const std::vector<std::string>& from) {
  into.insert(into.end(), from.begin(), from.end());
  sort_uniquely(into);
}

/// Where ranks differ in a tag, it lists each value once: "Cuda, Serial".
inline void combine_tag(Metadatum& into, const Metadatum& from) {
  const auto* const own = into.value.get_if<std::string>();
  const auto* const other = from.value.get_if<std::string>();
  if (own == nullptr || other == nullptr || *own == *other) return;
  const std::string both = concatenate(*own, ", ", *other, ", ");
  std::vector<std::string_view> values;
  for (std::string_view rest = both; !rest.empty(); rest.remove_prefix(values.back().size() + 2))
    values.push_back(rest.substr(0, rest.find(", ")));
  sort_uniquely(values);
  Text all;
  for (const std::string_view& value : values)
    all << (&value == values.data() ? "" : ", ") << value;
  into.value.set(all.view());
}

/// Notes can differ from rank to rank, so there is a limit. The first in the alphabet stay.
inline void combine_notes(std::vector<std::string>& into, const std::vector<std::string>& from) {
  constexpr std::size_t limit = 200;
  constexpr std::string_view and_more = "The ranks had more notes than a merged profile keeps.";
  unite_texts(into, from);
  const auto end = std::remove(into.begin(), into.end(), and_more);
  const bool has_more = end != into.end() || into.size() > limit;
  into.resize(std::min(limit, static_cast<std::size_t>(end - into.begin())));
  if (has_more) into.emplace_back(and_more);
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
