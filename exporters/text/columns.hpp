// The figures of the text report. Columns are in order of importance: the last go first.
#ifndef PERFSCOPE_EXPORTERS_TEXT_COLUMNS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_COLUMNS_HPP

#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/profile/rates.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text.hpp>

#include "rows.hpp"
#include "units.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {
namespace column {

/// Writes nothing where the row has no such figure.
using Figure = void (*)(Text&, const Row&, const Profile&);

struct Column {
  const char* heading;
  Figure figure;
};

inline constexpr char estimate_mark = '~';
inline constexpr char sum_mark = '*';

PERFSCOPE_COLD void wall(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (!times.wall) return;
  if (times.wall_is_estimate) out << estimate_mark;
  write_duration(out, *times.wall);
}

PERFSCOPE_COLD void share(Text& out, const Row& row, const Profile& profile) {
  const std::optional<Duration>& time = row.region->host.wall;
  if (time && profile.elapsed.count() > 0)
    write_percent(out, seconds(*time) / seconds(profile.elapsed));
}

template <auto Member>
void count(Text& out, const Row& row, const Profile&) {
  const std::optional<std::uint64_t> value = row.region->*Member;
  if (value && row.region->calls > 0) write_count(out, *value);
}

PERFSCOPE_COLD void self(Text& out, const Row& row, const Profile&) {
  if (!row.has_children || row.region->calls == 0) return;
  if (row.region->threads > 1) out << sum_mark;
  write_duration(out, row.region->host.self);
}

/// Says nothing new about a single call.
template <auto Member>
void across_calls(Text& out, const Row& row, const Profile&) {
  const std::optional<Duration> time = row.region->host.*Member;
  if (time && row.region->calls > 1) write_duration(out, *time);
}

PERFSCOPE_COLD void busy_threads(Text& out, const Row& row, const Profile&) {
  const Times& times = row.region->host;
  if (times.wall && times.wall->count() > 0) {
    out << Fixed{seconds(times.total) / seconds(*times.wall), 1};
  }
}

PERFSCOPE_COLD void quantity(Text& out, const std::optional<double>& value, const char* unit) {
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

PERFSCOPE_TABLE char flop_unit[] = "FLOP";
PERFSCOPE_TABLE char byte_unit[] = "B";
PERFSCOPE_TABLE char item_unit[] = "";

PERFSCOPE_TABLE Column tree[] = {
    {"wall", &wall},
    {"share", &share},
    {"calls", &count<&Region::calls>},
    {"self", &self},
    {"first", &across_calls<&Times::first>},
    {"p50", &across_calls<&Times::p50>},
    {"p99", &across_calls<&Times::p99>},
    {"max", &across_calls<&Times::max>},
    {"p90", &across_calls<&Times::p90>},
    {"min", &across_calls<&Times::min>},
    {"stddev", &across_calls<&Times::stddev>},
};

PERFSCOPE_TABLE Column threads[] = {
    {"threads", &count<&Region::threads>},
    {"wall", &wall},
    {"thread sum", &across_calls<&Times::total>},
    {"busy at once", &busy_threads},
};

PERFSCOPE_TABLE Column work[] = {
    {"flop rate", &rate<&Region::flops, flop_unit>},
    {"bandwidth", &rate<&Region::bytes, byte_unit>},
    {"item rate", &rate<&Region::items, item_unit>},
    {"flops", &amount<&Region::flops, flop_unit>},
    {"bytes", &amount<&Region::bytes, byte_unit>},
    {"items", &count<&Region::items>},
};

}  // namespace column
}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
