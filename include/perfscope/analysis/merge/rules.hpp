// The ways in which two values become one. Each is commutative and associative.

#ifndef PERFSCOPE_ANALYSIS_MERGE_RULES_HPP
#define PERFSCOPE_ANALYSIS_MERGE_RULES_HPP

#include <algorithm>
#include <cstdint>
#include <optional>
#include <perfscope/profile/times.hpp>
#include <tuple>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

template <class Number>
void add(Number& sum, Number more) noexcept {
  sum += more;
}

inline void add(Duration& sum, Duration more) noexcept { add_duration(sum, more); }

/// Applies `combine` if both are there, and otherwise keeps the one that is.
template <class T, class Combine>
void either(std::optional<T>& into, std::optional<T>& from, Combine combine) {
  if (into && from) {
    combine(*into, *from);
  } else if (from) {
    into = std::move(from);
  }
}

template <class Number>
void add(std::optional<Number>& sum, const std::optional<Number>& more) noexcept {
  if (more) add(sum ? *sum : sum.emplace(), *more);
}

template <class T>
void keep_least(T& least, const T& other) {
  if (other < least) least = other;
}

template <class T>
void keep_greatest(T& greatest, const T& other) {
  if (greatest < other) greatest = other;
}

template <class T>
void keep_if_same(T& value, const T& other) {
  if (value != other) value = T{};
}

template <class T, class Key>
void sort_by(std::vector<T>& list, Key key) {
  std::sort(list.begin(), list.end(), [key](const T& a, const T& b) { return key(a) < key(b); });
}

/// Unites two lists that are sorted by `key`. An item that only one of them has goes to `alone`.
template <class T, class Key, class Combine, class Alone>
void unite(std::vector<T>& into, std::vector<T>& from, Key key, Combine combine, Alone alone) {
  std::vector<T> all;
  all.reserve(std::max(into.size(), from.size()));
  auto a = into.begin();
  auto b = from.begin();
  while (a != into.end() || b != from.end()) {
    if (b == from.end() || (a != into.end() && key(*a) < key(*b))) {
      alone(all.emplace_back(std::move(*a++)));
    } else if (a == into.end() || key(*b) < key(*a)) {
      alone(all.emplace_back(std::move(*b++)));
    } else {
      combine(all.emplace_back(std::move(*a++)), *b++);
    }
  }
  into = std::move(all);
}

template <class T, class Key, class Combine>
void unite(std::vector<T>& into, std::vector<T>& from, Key key, Combine combine) {
  unite(into, from, key, combine, [](const T&) {});
}

/// The key of a list that is sorted by some members of its items.
template <auto... Members>
inline constexpr auto by = [](const auto& item) { return std::tie(item.*Members...); };

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
