// The terms in which a check is stated, and its result.

#ifndef PERFSCOPE_DETAIL_TESTING_CHECK_HPP
#define PERFSCOPE_DETAIL_TESTING_CHECK_HPP

#include <chrono>
#include <ostream>
#include <perfscope/analysis/statistics.hpp>
#include <string>
#include <type_traits>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE

struct [[nodiscard]] Check {
  Verdict verdict = Verdict::fail;
  std::string message;  ///< The figures behind the verdict, whatever it is.

  operator bool() const noexcept {  // NOLINT(google-explicit-constructor)
    return verdict == Verdict::pass;
  }
};

// Test frameworks find these, and so show the message of a check that did not pass.
inline std::ostream& operator<<(std::ostream& out, Verdict verdict) {
  return out << to_string(verdict);
}
inline std::ostream& operator<<(std::ostream& out, const Check& check) {
  return out << check.verdict << ": " << check.message;
}

namespace detail {
inline Check refusal(const std::string& reason) {
  return {Verdict::fail, "not compared, as " + reason};
}
}  // namespace detail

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
  /// The chance of a wrong verdict for code exactly at the bound. Away from it, the chance is less.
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

template <class SetUp, class Work>
struct WithSetup {
  SetUp set_up;
  Work work;
};

/// A callable for a comparison. `set_up` runs before every call and is not timed. If it returns a
/// value, `work` gets a reference to that, and it is destroyed untimed too.
template <class SetUp, class Work>
WithSetup<SetUp, Work> with_setup(SetUp set_up, Work work) {
  return {std::move(set_up), std::move(work)};
}

PERFSCOPE_END_NAMESPACE

#endif
