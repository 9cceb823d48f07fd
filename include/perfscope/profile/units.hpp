// Numbers for people: three digits and a unit.

#ifndef PERFSCOPE_PROFILE_UNITS_HPP
#define PERFSCOPE_PROFILE_UNITS_HPP

#include <cstddef>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/topic.hpp>
#include <string>
#include <string_view>
#include <type_traits>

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

inline void write_nanoseconds(Text& out, double value) {
  static constexpr const char* units[] = {" ns", " us", " ms", " s"};

  const std::size_t unit = scale_down(value, 3);
  if (value >= 9999.5) {
    out << three_digits(value / 3600) << " h";
  } else {
    out << (unit == 0 ? Fixed{value, 0} : three_digits(value)) << units[unit];
  }
}

inline void write_duration(Text& out, Duration duration) {
  write_nanoseconds(out, static_cast<double>(duration.count()));
}

/// As in "1.50 GB/s".
inline void write_quantity(Text& out, double value, const char* unit) {
  static constexpr const char* prefixes[] = {" ", " k", " M", " G", " T", " P", " E"};
  const std::size_t prefix = scale_down(value, 6);
  const bool whole = prefix == 0 && value == static_cast<int>(value);
  out << (whole ? Fixed{value, 0} : three_digits(value)) << prefixes[prefix] << unit;
}

inline void write_percent(Text& out, double fraction) { out << Fixed{100 * fraction, 1} << '%'; }

inline void write_quantity(Text& out, double value, Unit unit) {
  switch (unit) {
    case Unit::count:
      if (value >= 1e7) return write_quantity(out, value, "");
      [[fallthrough]];
    case Unit::number: out << Fixed{value, 0}; return;
    case Unit::bytes: return write_quantity(out, value, "B");
    case Unit::nanoseconds: return write_nanoseconds(out, value);
    case Unit::flops: return write_quantity(out, value, "FLOP");
    case Unit::per_second: return write_quantity(out, value, "/s");
    case Unit::bytes_per_second: return write_quantity(out, value, "B/s");
    case Unit::flops_per_second: return write_quantity(out, value, "FLOP/s");
    case Unit::fraction: return write_percent(out, value);
    case Unit::ratio: out << three_digits(value);
  }
}

inline std::string symbols_of(Marks marks) {
  Text text;
  if ((marks & mark::upper_bound) != 0) text << '<';
  if ((marks & mark::one_thread) != 0) text << '>';
  if ((marks & mark::summed) != 0) text << '*';
  if ((marks & mark::estimated) != 0) text << '~';
  if ((marks & mark::plus_minus) != 0) text << "+-";
  return text.take();
}

/// Empty unless the quantity is known and finite.
inline std::string spelt(Quantity quantity, Unit unit, Marks marks = mark::none) {
  if (!quantity.known || !is_finite(quantity.value)) return {};
  Text text;
  if (marks != mark::none) text << symbols_of(marks);
  write_quantity(text, quantity.value, unit);
  return text.take();
}

/// With spaces for underscores.
inline std::string in_words(std::string_view name) {
  Text words;
  for (const char c : name) words << (c == '_' ? ' ' : c);
  return words.take();
}

template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
std::string in_words(Enum value) {
  return in_words(to_string(value));
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
