// Numbers for people: three digits and a unit.
#ifndef PERFSCOPE_PROFILE_UNITS_HPP
#define PERFSCOPE_PROFILE_UNITS_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline Fixed three_digits(double value) noexcept {
  return {value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0};
}

/// Divides `value` by thousands, at most `most` times, and returns how often it did.
inline std::size_t scale_down(double& value, std::size_t most) noexcept {
  std::size_t steps = 0;
  for (; steps < most && value >= 999.5; ++steps) value /= 1000;
  return steps;
}

inline void write_duration(Text& out, Duration duration) {
  static constexpr const char* units[] = {" ns", " us", " ms", " s"};
  auto value = static_cast<double>(duration.count());
  const std::size_t unit = scale_down(value, 3);
  if (value >= 9999.5) {
    out << three_digits(value / 3600) << " h";
  } else {
    out << (unit == 0 ? Fixed{value, 0} : three_digits(value)) << units[unit];
  }
}

/// As in "1.50 GB/s".
inline void write_quantity(Text& out, double value, const char* unit) {
  static constexpr const char* prefixes[] = {" ", " k", " M", " G", " T", " P", " E"};
  const std::size_t prefix = scale_down(value, 6);
  const bool whole = prefix == 0 && value == static_cast<int>(value);
  out << (whole ? Fixed{value, 0} : three_digits(value)) << prefixes[prefix] << unit;
}

/// Exact up to seven digits.
inline void write_count(Text& out, std::uint64_t count) {
  if (count < 10'000'000) {
    out << count;
  } else {
    write_quantity(out, static_cast<double>(count), "");
  }
}

inline void write_percent(Text& out, double fraction) { out << Fixed{100 * fraction, 1} << '%'; }

/// A direction or a limiter.
template <class Enum>
std::string in_words(Enum value) {
  Text words;
  for (const char c : to_string(value)) words << (c == '_' ? ' ' : c);
  return words.take();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
