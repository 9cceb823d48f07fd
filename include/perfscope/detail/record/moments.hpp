#ifndef PERFSCOPE_DETAIL_RECORD_MOMENTS_HPP
#define PERFSCOPE_DETAIL_RECORD_MOMENTS_HPP

#include <cstdint>
#include <perfscope/backends/cpu/clock.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// One call, or any other stretch of time.
struct Interval {
  /// A clock that stepped back gives 0.
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Tick length() const noexcept {
    const auto difference = static_cast<std::int64_t>(end - begin);
    return difference > 0 ? static_cast<Tick>(difference) : 0;
  }

  /// About what `calls` like it would cover.
  [[nodiscard]] Interval stretched(std::uint32_t calls) const noexcept {
    return {begin, begin + calls * length()};
  }

  Tick begin = 0;
  Tick end = 0;
};

/// Through the signed type, which the CPU converts in one instruction.
PERFSCOPE_ALWAYS_INLINE double to_double(Tick ticks) noexcept {
  return static_cast<double>(static_cast<std::int64_t>(ticks));
}

/// The sums that give a set of durations its total, extremes and standard deviation.
struct Moments {
  static Moments of(Tick duration, std::uint64_t calls = 1) noexcept {
    const Tick total = calls * duration;
    return {calls, total, duration, duration, to_double(total) * to_double(duration)};
  }

  PERFSCOPE_ALWAYS_INLINE void add(const Moments& other) noexcept {
    count += other.count;
    total += other.total;
    min = other.min < min ? other.min : min;
    max = other.max > max ? other.max : max;
    squares += other.squares;
  }

  std::uint64_t count = 0;
  Tick total = 0;
  Tick min = ~Tick{0};
  Tick max = 0;
  double squares = 0;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
