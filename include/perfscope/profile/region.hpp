#ifndef PERFSCOPE_PROFILE_REGION_HPP
#define PERFSCOPE_PROFILE_REGION_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/profile/evidence.hpp>
#include <perfscope/profile/gpu.hpp>
#include <perfscope/profile/occupancy.hpp>
#include <perfscope/profile/times.hpp>
#include <perfscope/profile/value.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

struct Counter {
  std::string event;
  std::optional<std::int64_t> count;  ///< Empty for an event that could not be counted.
};

namespace detail {

inline std::optional<std::int64_t> find_count(const std::vector<Counter>& counters,
                                              std::string_view event) noexcept {
  for (const Counter& each : counters) {
    if (iequals(each.event, event)) return each.count;
  }
  return std::nullopt;
}

}  // namespace detail

/// Every call with one parent, name, kind and direction. What was not measured is empty.
struct Region {
  std::size_t id = 0;  ///< Its index in `Profile::regions`.
  std::optional<std::size_t> parent;
  std::string name;
  Kind kind = Kind::host;
  std::optional<Direction> direction;
  bool iteration = false;       ///< Marked with PERFSCOPE_ITERATION.
  std::vector<Metadatum> tags;  ///< What a plugin knows of it, such as its execution space.

  /// Zero only for a region that is kept for its children's sake; its times then mean nothing.
  std::uint64_t calls = 0;
  std::uint64_t open_calls = 0;  ///< How many of `calls` have not ended.
  std::uint64_t threads = 0;

  Times host;  ///< For work that is sent to a GPU, the time taken to enqueue it.
  std::optional<Spread> per_thread;    ///< If it ran on several.
  std::optional<RankSpread> per_rank;  ///< In a merged profile.
  std::optional<Times> device;
  std::optional<RankSpread> device_per_rank;
  std::optional<GpuCalls> gpu;
  std::optional<Occupancy> occupancy;  ///< Of the launch configuration that took longest.

  std::optional<Team> team;
  std::optional<SystemUse> system;
  std::optional<Trend> trend;
  std::optional<Waste> waste;

  std::optional<double> flops;
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> items;
  std::optional<std::uint64_t> bytes_sent, bytes_received;  ///< By an MPI call.

  std::vector<Counter> counters;
  std::vector<Counter> self_counters;  ///< Less the children that ran on the same thread.

  /// The inclusive count of a hardware event.
  [[nodiscard]] std::optional<std::int64_t> counter(std::string_view event) const noexcept {
    return detail::find_count(counters, event);
  }

  /// Empty if it has no such tag.
  [[nodiscard]] std::string_view tag(std::string_view key) const noexcept {
    const auto* const text = detail::find_value<std::string>(tags, key);
    return text != nullptr ? *text : std::string_view();
  }
};

PERFSCOPE_END_NAMESPACE

#endif
