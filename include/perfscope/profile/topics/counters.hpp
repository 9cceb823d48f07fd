// Hardware counters, and the figures that follow from them.

#ifndef PERFSCOPE_PROFILE_TOPICS_COUNTERS_HPP
#define PERFSCOPE_PROFILE_TOPICS_COUNTERS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Gives a region that has no counters an empty one for each event.
inline void list_counters(Region& region, const std::vector<std::string>& events) {
  if (!region.counters.empty()) return;
  region.counters = std::vector<Counter>(events.size());
  region.self_counters = std::vector<Counter>(events.size());
  for (std::size_t i = 0; i < events.size(); ++i)
    region.counters[i].event = region.self_counters[i].event = events[i];
}

/// A multiplexed count is kept only if it is within this share of the truth.
inline constexpr double multiplexing_error = 0.2;

/// Other threads may have worked for it, so its counts give no rate.
inline bool counts_one_thread(const Region& region) noexcept {
  return !region.tag("counted").empty();
}

/// The count of `event`, or else of `other`, which means about the same.
inline std::optional<double> count_of(const Region& region, const char* event,
                                      const char* other) noexcept {
  const std::optional<std::int64_t> count = region.counter(event);
  return count ? count : region.counter(other);
}

/// Floating-point operations, as the CPU counts them.
inline std::optional<double> counted_flops(const Region& region) noexcept {
  if (const std::optional<std::int64_t> all = region.counter("PAPI_FP_OPS"))
    return static_cast<double>(*all);
  const std::optional<std::int64_t> doubles = region.counter("PAPI_DP_OPS");
  const std::optional<std::int64_t> singles = region.counter("PAPI_SP_OPS");
  if (!doubles && !singles) return std::nullopt;
  return static_cast<double>(doubles.value_or(0) + singles.value_or(0));
}

/// A figure that follows from counts: `over` divided by `under`, each with a second choice of
/// event.
struct CounterFigure {
  [[nodiscard]] std::optional<double> of(const Region& region) const noexcept {
    if (region.counters.empty() || counts_one_thread(region)) return std::nullopt;
    // A GPU region's counters describe the host that enqueued its work, not the device.
    if (unit == Unit::flops_per_second)
      return region.gpu ? std::nullopt : per_second(counted_flops(region), region);
    const std::optional<double> part = count_of(region, over[0], over[1]);
    const std::optional<double> whole = count_of(region, under[0], under[1]);
    return part && whole > 0.0 ? std::optional(*part / *whole) : std::nullopt;
  }

  const char* key;
  const char* heading;
  Unit unit;
  const char* over[2];
  const char* under[2];
};

inline constexpr CounterFigure counter_figures[] = {
    {"instructions_per_cycle",
     "IPC",
     Unit::ratio,
     {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
     {"PAPI_TOT_CYC", "perf::CYCLES"}},
    {"counted_flops_per_second", "flop rate", Unit::flops_per_second, {}, {}},
    {"l1_miss_rate",
     "L1 miss",
     Unit::fraction,
     {"PAPI_L1_DCM", ""},
     {"PAPI_L1_DCA", "PAPI_LST_INS"}},
    {"l2_miss_rate",
     "L2 miss",
     Unit::fraction,
     {"PAPI_L2_DCM", ""},
     {"PAPI_L2_DCA", "PAPI_L1_DCM"}},
    {"l3_miss_rate",
     "L3 miss",
     Unit::fraction,
     {"PAPI_L3_TCM", "perf::CACHE-MISSES"},
     {"PAPI_L3_TCA", "perf::CACHE-REFERENCES"}},
    {"branch_miss_rate",
     "branch miss",
     Unit::fraction,
     {"PAPI_BR_MSP", "perf::BRANCH-MISSES"},
     {"PAPI_BR_INS", "perf::BRANCHES"}},
};

inline void add_figure_cells(Row& row, const Region& region, const Profile& profile) {
  bool has_any = false;
  for (const CounterFigure& figure : counter_figures) has_any = has_any || figure.of(region);
  if (!has_any) return;
  const Marks marks = profile.estimated_counters.empty() ? mark::none : mark::estimated;
  for (const CounterFigure& figure : counter_figures)
    row.add(figure.heading, figure.of(region), figure.unit, marks);
}

/// The counts of the events from `first` to before `end`, of those that the first region lists.
inline void add_count_cells(Row& row, const Region& region, const Profile& profile,
                            std::size_t first, std::size_t end) {
  const std::vector<Counter>& events = profile.regions[0].counters;
  bool has_any = false;
  for (std::size_t i = first; i < end; ++i) {
    has_any = has_any || region.counter(events[i].event) ||
              find_count(region.self_counters, events[i].event);
  }
  for (std::size_t i = first; has_any && i < end; ++i) {
    const std::string& event = events[i].event;
    Marks marks = counts_one_thread(region) ? mark::one_thread : mark::none;
    for (const std::string& estimated : profile.estimated_counters) {
      if (estimated == event) marks |= mark::estimated;
    }
    row.add(printable(event), region.counter(event), Unit::count, marks);
    row.add("self", find_count(region.self_counters, event), Unit::count, marks);
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
