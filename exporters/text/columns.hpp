// Figures that several tables of the text report have.
#ifndef PERFSCOPE_EXPORTERS_TEXT_COLUMNS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_COLUMNS_HPP

#include <cstddef>
#include <optional>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <perfscope/profile/units.hpp>

#include "rows.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {
namespace column {

/// Writes nothing where the row has no such figure.
using Figure = void (*)(Text&, const Row&, const Profile&);

struct Column {
  const char* heading;
  Figure figure;
};

/// Columns in order of importance: where there is no room, the last go first.
struct List {
  template <std::size_t Count>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr List(const Column (&columns)[Count]) noexcept : first(columns), count(Count) {}

  [[nodiscard]] const Column* begin() const noexcept { return first; }
  [[nodiscard]] const Column* end() const noexcept { return first + count; }

  const Column* first;
  std::size_t count;
};

inline constexpr char estimate_mark = '~';
inline constexpr char sum_mark = '*';
inline constexpr char floor_mark = '<';

inline void wall(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (!times.wall) return;
  if (times.wall_is_estimate) out << estimate_mark;
  write_duration(out, *times.wall);
}

template <auto Member>
void count(Text& out, const Row& row, const Profile&) {
  const std::optional<std::uint64_t> value = row.region->*Member;
  if (value && row.region->calls > 0) write_count(out, *value);
}

/// Says nothing new about a single call.
template <auto Member>
void across_calls(Text& out, const Row& row, const Profile&) {
  const std::optional<Duration> time = row.region->host.*Member;
  if (time && row.region->calls > 1) write_duration(out, *time);
}

inline void quantity(Text& out, const std::optional<double>& value, const char* unit) {
  if (value && is_finite(*value)) write_quantity(out, *value, unit);
}

template <auto Member, const char* Unit>
void amount(Text& out, const Row& row, const Profile&) {
  quantity(out, std::optional<double>(row.region->*Member), Unit);
}

template <auto Member, const char* Unit>
void rate(Text& out, const Row& row, const Profile&) {
  quantity(out, per_second(row.region->*Member, *row.region), Unit);
  if (!out.view().empty()) out << "/s";
}

inline constexpr char flop_unit[] = "FLOP";
inline constexpr char byte_unit[] = "B";
inline constexpr char item_unit[] = "";

}  // namespace column
}  // namespace detail
PERFSCOPE_END_COLD

#endif
