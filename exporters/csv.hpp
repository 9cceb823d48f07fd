// A row for each region, and a column for each figure that any of them has.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_CSV_HPP
#define PERFSCOPE_EXPORTERS_CSV_HPP

#include <cstddef>
#include <optional>
#include <perfscope/analysis/tree.hpp>
#include <perfscope/profile/fields.hpp>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "formats.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// An apostrophe keeps a spreadsheet from running the text as a formula.
inline std::string csv_text(std::string_view text) {
  const std::string safe = printable(text);
  const std::size_t start = safe.find_first_not_of(' ');
  const bool is_formula = start != std::string::npos &&
                          std::string_view("=+-@").find(safe[start]) != std::string_view::npos;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : safe) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// A cell for each field of a region that is not a list. A field keeps its place in every row.
class CsvCells {
 public:
  explicit CsvCells(const Region& region) { Fields<Region>::each(*this, region); }

  /// Replaces the cells with those of another region.
  void fill(const Region& region) {
    next_ = 0;
    Fields<Region>::each(*this, region);
  }

  template <class T>
  void operator()(const char* key, const T& member, Presence presence = Presence::always) {
    const bool was_known = known_;
    known_ = known_ && presence != Presence::unknown;
    needs_value_ = presence == Presence::if_set;
    add(key, member);
    known_ = was_known;
  }

  std::vector<std::string> headings;
  std::vector<std::string> cells;
  std::vector<bool> used;  ///< By any region so far.

 private:
  template <class T>
  void add(const char* key, const T& member) {
    if constexpr (is_optional<T>) {
      static const std::decay_t<decltype(*member)> blank{};
      (*this)(key, member ? *member : blank, known_if(member.has_value()));
    } else if constexpr (std::is_enum_v<T>) {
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
      Fields<T>::each(*this, member);
      prefix_.resize(length);
    }
  }

  template <class T>
  void add(const char*, const std::vector<T>&) {}

  template <class T>
  [[gnu::noinline]] void put(const char* key, const T& value) {
    if (next_ == cells.size()) {
      headings.push_back(prefix_ + key);
      cells.emplace_back();
      used.push_back(false);
    }
    cells[next_].clear();
    if (known_) cells[next_] = concatenate(value);
    if (known_ && !(needs_value_ && cells[next_] == "0")) used[next_] = true;
    ++next_;
  }

  std::string prefix_;
  std::size_t next_ = 0;
  bool known_ = true;
  bool needs_value_ = false;  // The field at hand gets a column only if it is not zero.
};

inline void write_csv(const Profile& profile, Stream& out) {
  CsvCells row{Region{}};
  const MetricList metrics(profile);
  std::set<std::string> events;
  for (const Region& region : profile.regions) {
    row.fill(region);
    for (const Counter& counter : region.counters) events.insert(counter.event);
  }
  const auto write_used = [&](const std::vector<std::string>& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (row.used[i]) out << ',' << cells[i];
    }
  };

  out << "path";
  write_used(row.headings);
  for (const std::string& event : events) out << ',' << csv_text(event);
  for (std::size_t i = 0; i < metrics.size(); ++i) out << ',' << csv_text(metrics.full_name(i));
  out << '\n';
  const auto frame = [](const Region& region) { return std::string_view(region.name); };
  analysis::walk_paths(profile, " > ", frame, [&](const Region& region, const std::string& path) {
    out << csv_text(path);
    row.fill(region);
    write_used(row.cells);
    for (const std::string& event : events) {
      out << ',';
      if (const auto count = region.counter(event)) out << *count;
    }
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      out << ',';
      if (const Metric* const own = find_metric(region, metrics[i])) out << own->value;
    }
    out << '\n';
    out.checkpoint();
  });
}

inline constexpr Format csv_format{".csv", &write_csv};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
