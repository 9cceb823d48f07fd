// A row for each region, and a column for each figure that any of them has.
#ifndef PERFSCOPE_TOOLS_FORMATS_CSV_HPP
#define PERFSCOPE_TOOLS_FORMATS_CSV_HPP

#include <cstddef>
#include <optional>
#include <perfscope/profile/fields.hpp>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "formats/folded.hpp"

namespace perfscope::tool {

/// An apostrophe keeps a spreadsheet from running the text as a formula.
inline std::string csv_text(std::string_view text) {
  const std::string safe = detail::printable(text);
  const std::size_t start = safe.find_first_not_of(' ');
  const bool is_formula = start != std::string::npos &&
                          std::string_view("=+-@").find(safe[start]) != std::string_view::npos;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : safe) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// Lays the single values of a region side by side, each always in the same place.
class CsvCells {
 public:
  explicit CsvCells(const Region& region) { detail::Fields<Region>::each(region, *this); }

  /// Call it for another region: the headings are known by then, and the memory is reused.
  void fill(const Region& region) {
    next_ = 0;
    detail::Fields<Region>::each(region, *this);
  }

  template <class T>
  void operator()(const char* key, const T& member,
                  detail::Presence presence = detail::Presence::always) {
    const bool was_known = known_;
    known_ = known_ && presence != detail::Presence::unknown;
    needs_value_ = presence == detail::Presence::if_set;
    add(key, member);
    known_ = was_known;
  }

  Words headings;
  Words cells;
  std::vector<bool> used;  ///< By any region so far.

 private:
  template <class T>
  void add(const char* key, const T& member) {
    if constexpr (std::is_enum_v<T>) {
      put(key, to_string(member));
    } else if constexpr (std::is_same_v<T, std::string>) {
      put(key, csv_text(member));
    } else if constexpr (std::is_same_v<T, Duration>) {
      put(key, member.count());
    } else if constexpr (std::is_arithmetic_v<T>) {
      put(key, +member);
    } else {
      const std::size_t length = prefix_.size();
      prefix_.append(key) += '_';
      detail::Fields<T>::each(member, *this);
      prefix_.resize(length);
    }
  }

  template <class T>
  void add(const char* key, const std::optional<T>& maybe) {
    static const T blank{};
    (*this)(key, maybe ? *maybe : blank,
            maybe ? detail::Presence::always : detail::Presence::unknown);
  }

  template <class T>
  void add(const char*, const std::vector<T>&) {}

  template <class T>
  [[gnu::noinline]] void put(const char* key, T value) {
    if (next_ == cells.size()) {
      headings.push_back(prefix_ + key);
      cells.emplace_back();
      used.push_back(false);
    }
    cells[next_].clear();
    if (known_) cells[next_] = detail::concatenate(value);
    if (known_ && !(needs_value_ && cells[next_] == "0")) used[next_] = true;
    ++next_;
  }

  std::string prefix_;
  std::size_t next_ = 0;
  bool known_ = true;
  bool needs_value_ = false;  // A zero here does not call for a column.
};

inline void write_csv(const Profile& profile, Sink& out) {
  CsvCells row{Region{}};

  std::set<std::string> events;
  for (const Region& region : profile.regions) {
    row.fill(region);

    for (const Counter& counter : region.counters) events.insert(counter.event);
  }
  const auto write_used = [&](const Words& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (row.used[i]) out << ',' << cells[i];
    }
  };

  out << "path";
  write_used(row.headings);
  for (const std::string& event : events) out << ',' << csv_text(event);
  out << '\n';
  const auto frame = [](const Region& region) { return std::string_view(region.name); };
  walk_paths(profile, " > ", frame, [&](const Region& region, const std::string& path) {
    out << csv_text(path);
    row.fill(region);
    write_used(row.cells);
    for (const std::string& event : events) {
      out << ',';
      if (const auto count = region.counter(event)) out << *count;
    }
    out << '\n';
    out.checkpoint();
  });
}

}  // namespace perfscope::tool

#endif
