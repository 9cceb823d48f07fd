// What the attributes of a .cali file mean. Caliper names a column by the steps that made it, as in
// "max#inclusive#sum#time.duration", and these differ between its versions and configurations.
#ifndef PERFSCOPE_TOOLS_INPUT_CALI_COLUMNS_HPP
#define PERFSCOPE_TOOLS_INPUT_CALI_COLUMNS_HPP

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "input/cali_records.hpp"

namespace perfscope::tool::cali {

// clang-format off
enum class Role : std::uint8_t {
  // Figures of a region. Each of the first four is followed by its least, most and mean over ranks.
  self, min_self, max_self, mean_self, total, min_total, max_total, mean_total,
  calls, min_calls, max_calls, mean_calls, device, min_device, max_device, mean_device,
  ranks, order,
  // Those that only perfscope writes.
  threads, slowest, wall, first, min, max, stddev, p50, p90, p99, margin, device_total, flops, bytes,
  items, bytes_sent, bytes_received, occupancy,
  // What a row is about.
  region, mpi_region, rank, thread, channel, kokkos_type, activity, kernel_name, kind,
  metric, left_out, ignored
};
// clang-format on

inline constexpr auto figure_count = static_cast<std::size_t>(Role::region);

constexpr Role operator+(Role role, int steps) {
  return static_cast<Role>(static_cast<int>(role) + steps);
}

/// What a node's chain declares for the attributes beneath it.
struct Declared {
  std::string_view alias, unit;
  std::uint64_t properties = 0;
};

struct Column {
  Role role = Role::ignored;
  double scale = 1;  ///< To nanoseconds, for a time.
  Merge merge = Merge::sum;
  Unit unit = Unit::count;
};

template <class T>
T look_up(std::string_view key, std::initializer_list<std::pair<std::string_view, T>> table,
          T otherwise) {
  for (const auto& [known, value] : table) {
    if (known == key) return value;
  }
  return otherwise;
}

inline Role role_by_name(std::string_view name) {
  if (detail::starts_with(name, "perfscope.")) {
    return look_up<Role>(name.substr(name.find('.') + 1),
                         {{"kind", Role::kind},
                          {"threads", Role::threads},
                          {"ranks", Role::ranks},
                          {"slowest", Role::slowest},
                          {"wall", Role::wall},
                          {"first", Role::first},
                          {"min", Role::min},
                          {"max", Role::max},
                          {"stddev", Role::stddev},
                          {"p50", Role::p50},
                          {"p90", Role::p90},
                          {"p99", Role::p99},
                          {"margin", Role::margin},
                          {"device", Role::device_total},
                          {"occupancy", Role::occupancy},
                          {"device.first", Role::left_out},
                          {"device.p50", Role::left_out},
                          {"flops", Role::flops},
                          {"bytes", Role::bytes},
                          {"items", Role::items},
                          {"bytes.sent", Role::bytes_sent},
                          {"bytes.received", Role::bytes_received}},
                         Role::ignored);
  }
  return look_up<Role>(name,
                       {{"mpi.rank", Role::rank},
                        {"omp.thread.id", Role::thread},
                        {"pthread.id", Role::thread},
                        {"spot.channel", Role::channel},
                        {"kernel_type", Role::kokkos_type},
                        {"cupti.activity.kind", Role::activity},
                        {"rocm.activity", Role::activity},
                        {"cupti.kernel.name", Role::kernel_name},
                        {"rocm.kernel.name", Role::kernel_name}},
                       Role::ignored);
}

/// A column's name, taken apart.
struct Steps {
  explicit Steps(std::string_view name) : base(name.substr(name.rfind('#') + 1)) {
    std::string_view rest = name.substr(0, name.size() - base.size());
    for (; !rest.empty(); ++count) {
      const std::string_view step = detail::take_item(rest, '#');
      if (count == 0) last = step;
      is_inclusive = is_inclusive || step == "inclusive" || step == "iscale";
      is_scaled = is_scaled || step == "scale" || step == "iscale";
      const bool adds = step == "sum" || step == "inclusive" || step == "scale" || step == "iscale";
      (count == 0 ? last_adds : others_add) &= adds;
    }
  }

  std::string_view base;  ///< What was measured.
  std::string_view last;
  int count = 0;
  bool is_inclusive = false, is_scaled = false;
  bool last_adds = true, others_add = true;
};

inline Role measured_by(const Steps& steps) {
  const Role time = steps.is_inclusive ? Role::total : Role::self;
  const Role calls = steps.is_inclusive ? Role::ignored : Role::calls;
  const Role device = steps.is_inclusive ? Role::device_total : Role::device;
  return look_up<Role>(steps.base,
                       {{"time.duration", time},
                        {"time.duration.ns", time},
                        {"cupti.host.duration", time},
                        {"rocm.host.duration", time},
                        {"cupti.activity.duration", device},
                        {"rocm.activity.duration", device},
                        {"rc.count", calls},
                        {"region.count", calls},
                        {"aggregate.slot", Role::order}},
                       Role::ignored);
}

inline double nanoseconds_in(std::string_view unit, double otherwise) {
  return look_up<double>(unit, {{"sec", 1e9}, {"msec", 1e6}, {"usec", 1e3}, {"nsec", 1}, {"ns", 1}},
                         otherwise);
}

/// A figure that a Region has no member for becomes a metric, if ranks can be merged in it.
inline Column other_column(const Steps& steps, std::string_view name, const Declared& declared) {
  const bool is_own = detail::starts_with(name, "perfscope.");
  const bool is_label =
      steps.count == 0 || detail::matches_one({"iteration", "event.*"}, steps.last);
  if (is_label && !is_own) return {};  // Such as a time stamp, or an iteration's number.
  const bool is_peak = is_own ? name.find("peak") != std::string_view::npos
                              : steps.last == "max" || steps.last == "any";
  if (!is_peak && !steps.last_adds && steps.last != "min") return {Role::left_out};
  const double scale = nanoseconds_in(declared.unit, 0);
  return {Role::metric, scale > 0 ? scale : 1,
          is_peak           ? Merge::max
          : steps.last_adds ? Merge::sum
                            : Merge::min,
          scale > 0                 ? Unit::nanoseconds
          : declared.unit == "byte" ? Unit::bytes
                                    : Unit::count};
}

inline Column column_of(const Node& attribute, const Declared& declared) {
  const std::string_view name = attribute.data;
  if ((declared.properties & nested) != 0)
    return {name == "mpi.function" ? Role::mpi_region : Role::region};
  if (const Role role = role_by_name(name); role != Role::ignored)
    return {role, nanoseconds_in(declared.unit, 1)};
  if (attribute.type != int_type && attribute.type != uint_type && attribute.type != double_type)
    return {};

  const Steps steps(name);
  const Role measured = measured_by(steps);
  const bool is_time = measured == Role::self || measured == Role::total;
  if (steps.last == "avg.count" && is_time && steps.count > 1) return {Role::ranks};
  if ((declared.properties & hidden) != 0) return {};
  if (measured == Role::order) return {measured};
  if (measured == Role::ignored) {
    // A sampling profile's time is a scaled count.
    if (declared.alias == "time" && steps.last_adds)
      return {Role::self, nanoseconds_in(declared.unit, 1e9)};
    return other_column(steps, name, declared);
  }

  const bool is_in_seconds = steps.is_scaled || steps.base == "time.duration";
  const double scale =
      measured == Role::calls ? 1 : nanoseconds_in(declared.unit, is_in_seconds ? 1e9 : 1);
  if (steps.last_adds && steps.others_add) return {measured, scale};
  // With one step, it is the least or most of single snapshots, and not of ranks.
  const int over_ranks = look_up<int>(steps.last, {{"min", 1}, {"max", 2}, {"avg", 3}}, 0);
  if (over_ranks == 0 || steps.count == 1 || !steps.others_add) return {};
  if (measured == Role::device_total) return {Role::left_out};
  return {measured + over_ranks, scale};
}

}  // namespace perfscope::tool::cali

#endif
