// Figures that follow from a region's counters.

#ifndef PERFSCOPE_PROFILE_COUNTER_FIGURES_HPP
#define PERFSCOPE_PROFILE_COUNTER_FIGURES_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// The first that was counted of two events that mean about the same.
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

struct CounterFigure {
  enum class Unit : std::uint8_t { ratio, share, flops_per_second };

  [[nodiscard]] std::optional<double> of(const Region& region) const noexcept {
    // A GPU region's counters are the host's, while it enqueued.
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
     CounterFigure::Unit::ratio,
     {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
     {"PAPI_TOT_CYC", "perf::CYCLES"}},
    {"counted_flops_per_second", "flop rate", CounterFigure::Unit::flops_per_second, {}, {}},
    {"l1_miss_rate",
     "L1 miss",
     CounterFigure::Unit::share,
     {"PAPI_L1_DCM", ""},
     {"PAPI_L1_DCA", "PAPI_LST_INS"}},
    {"l2_miss_rate",
     "L2 miss",
     CounterFigure::Unit::share,
     {"PAPI_L2_DCM", ""},
     {"PAPI_L2_DCA", "PAPI_L1_DCM"}},
    {"l3_miss_rate",
     "L3 miss",
     CounterFigure::Unit::share,
     {"PAPI_L3_TCM", "perf::CACHE-MISSES"},
     {"PAPI_L3_TCA", "perf::CACHE-REFERENCES"}},
    {"branch_miss_rate",
     "branch miss",
     CounterFigure::Unit::share,
     {"PAPI_BR_MSP", "perf::BRANCH-MISSES"},
     {"PAPI_BR_INS", "perf::BRANCHES"}},
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
