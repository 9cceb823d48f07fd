// Reading settings as people type them.

#ifndef PERFSCOPE_DETAIL_TEXT_PARSE_HPP
#define PERFSCOPE_DETAIL_TEXT_PARSE_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <perfscope/detail/base/strings.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Without surrounding white space, or the quotes that an environment file can leave in.
inline std::string_view trim(std::string_view text) noexcept {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.size() > 1 && (text[0] == '"' || text[0] == '\'') &&
               text.find(text[0], 1) == text.size() - 1) {
      text = {text.data() + 1, text.size() - 2};
    } else {
      break;
    }
  }
  return text;
}

/// Removes the text up to the next `separator` from `list`, and returns it trimmed.
inline std::string_view take_item(std::string_view& list, char separator = ',') noexcept {
  const std::size_t end = list.find(separator);
  const std::string_view item(list.data(), end == std::string_view::npos ? list.size() : end);
  list.remove_prefix(end == std::string_view::npos ? list.size() : end + 1);
  return trim(item);
}

/// In any letter case.
inline bool iends_with(std::string_view text, std::string_view suffix) noexcept {
  return text.size() >= suffix.size() && iequals(text.substr(text.size() - suffix.size()), suffix);
}

inline std::optional<bool> parse_switch(std::string_view text) noexcept {
  for (const char* word : {"1", "on", "true", "yes"}) {
    if (iequals(text, word)) return true;
  }
  for (const char* word : {"0", "off", "false", "no"}) {
    if (iequals(text, word)) return false;
  }
  return std::nullopt;
}

inline std::optional<std::uint64_t> parse_count(std::string_view text) noexcept {
  if (text.empty() || text.size() > 18) return std::nullopt;
  std::uint64_t count = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return std::nullopt;
    count = 10 * count + static_cast<std::uint64_t>(c - '0');
  }
  return count;
}

/// Such as "30", "1.5 s", "200ms", "5min" or "1h".
inline std::optional<double> parse_seconds(std::string_view text) noexcept {
  std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view unit = trim(text.substr(number.size()));
  const std::string_view whole = take_item(number, '.');
  const std::optional<std::uint64_t> units =
      parse_count(whole.empty() && !number.empty() ? "0" : whole);
  const std::optional<std::uint64_t> fraction = parse_count(number.empty() ? "0" : number);
  if (!units || !fraction) return std::nullopt;
  auto value = static_cast<double>(*fraction);
  for (std::size_t i = 0; i < number.size(); ++i) value /= 10;
  value += static_cast<double>(*units);

  if (unit.empty() || iequals(unit, "s") || iequals(unit, "sec")) return value;
  if (iequals(unit, "ms")) return value / 1000;
  if (iequals(unit, "m") || iequals(unit, "min")) return value * 60;
  return iequals(unit, "h") ? std::optional(value * 3600) : std::nullopt;
}

/// An environment variable, trimmed. Unset and empty are alike.
inline std::string_view environment(const char* variable) noexcept {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return trim(value != nullptr ? value : "");
}

/// `*` is any text and `?` any one character. Unlike fnmatch, it takes brackets and backslashes as
/// they are, since names such as "operator[]" hold them, and it ignores the locale.
inline bool matches(std::string_view pattern, std::string_view name) noexcept {
  bool after_star = false;
  std::string_view pattern_at_star;
  std::string_view name_at_star;
  while (!name.empty()) {
    if (!pattern.empty() && pattern.front() == '*') {
      pattern.remove_prefix(1);
      after_star = true;
      pattern_at_star = pattern;
      name_at_star = name;
    } else if (!pattern.empty() && pattern.front() == '?') {
      pattern.remove_prefix(1);
      take_character(name);
    } else if (!pattern.empty() && pattern.front() == name.front()) {
      pattern.remove_prefix(1);
      name.remove_prefix(1);
    } else if (after_star) {
      take_character(name_at_star);
      pattern = pattern_at_star;
      name = name_at_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
