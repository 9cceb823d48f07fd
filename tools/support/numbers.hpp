// Numbers and enumerators from text.
#ifndef PERFSCOPE_TOOLS_SUPPORT_NUMBERS_HPP
#define PERFSCOPE_TOOLS_SUPPORT_NUMBERS_HPP

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <perfscope/detail/text/code_names.hpp>
#include <string>
#include <string_view>

namespace perfscope::tool {

template <class Enum>
std::optional<Enum> value_named(std::string_view name) {
  for (int number = 0; !to_string(static_cast<Enum>(number)).empty(); ++number) {
    if (to_string(static_cast<Enum>(number)) == name) return static_cast<Enum>(number);
  }
  return std::nullopt;
}

inline std::optional<double> parse_real(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

using detail::counted;

}  // namespace perfscope::tool

#endif
