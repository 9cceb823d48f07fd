// Numbers from text, and as text for people.
#ifndef PERFSCOPE_TOOLS_SUPPORT_NUMBERS_HPP
#define PERFSCOPE_TOOLS_SUPPORT_NUMBERS_HPP

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfscope::tool {

inline std::optional<double> parse_real(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// As in "1 run" and "2 runs".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace perfscope::tool

#endif
