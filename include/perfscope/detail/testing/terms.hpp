// The terms in which a check is stated.

#ifndef PERFSCOPE_DETAIL_TESTING_TERMS_HPP
#define PERFSCOPE_DETAIL_TESTING_TERMS_HPP

#include <chrono>
#include <perfscope/detail/base/macros.hpp>
#include <type_traits>

PERFSCOPE_BEGIN_NAMESPACE

/// Any std::chrono duration converts to it.
using Time = std::chrono::duration<double, std::nano>;

struct Percent {
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr explicit Percent(Number number) noexcept : value(static_cast<double>(number)) {}

  friend constexpr bool operator==(Percent a, Percent b) noexcept { return a.value == b.value; }
  friend constexpr bool operator<=(Percent a, Percent b) noexcept { return a.value <= b.value; }

  double value;
};

/// How hard a comparison tries.
struct Effort {
  Time time_limit = std::chrono::seconds(10);
  /// The chance of a wrong verdict for code that is right at the bound. Further off it is far less.
  double error_rate = 0.001;
};

/// n to `power`, times log n to `log_power`.
struct Order {
  double power = 0;
  double log_power = 0;
};

namespace order {
inline constexpr Order constant{0, 0};
inline constexpr Order log_n{0, 1};
inline constexpr Order linear{1, 0};
inline constexpr Order n_log_n{1, 1};
inline constexpr Order quadratic{2, 0};
inline constexpr Order cubic{3, 0};
}  // namespace order
PERFSCOPE_END_NAMESPACE

#endif
