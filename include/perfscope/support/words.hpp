// Reading settings as people type them.
#ifndef PERFSCOPE_SUPPORT_WORDS_HPP
#define PERFSCOPE_SUPPORT_WORDS_HPP

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <perfscope/support/letters.hpp>
#include <perfscope/support/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Without surrounding white space, or the quotes that an environment file can leave in.
PERFSCOPE_COLD std::string_view trim(std::string_view text) noexcept {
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
PERFSCOPE_COLD std::string_view take_item(std::string_view& list, char separator = ',') noexcept {
  const std::size_t end = list.find(separator);
  const std::string_view item(list.data(), end == std::string_view::npos ? list.size() : end);
  list.remove_prefix(end == std::string_view::npos ? list.size() : end + 1);
  return trim(item);
}

/// In any letter case.
PERFSCOPE_COLD bool ends_with_word(std::string_view text, std::string_view suffix) noexcept {
  return text.size() >= suffix.size() && is_word(text.substr(text.size() - suffix.size()), suffix);
}

PERFSCOPE_COLD std::optional<bool> parse_switch(std::string_view text) noexcept {
  for (const char* word : {"1", "on", "true", "yes"}) {
    if (is_word(text, word)) return true;
  }
  for (const char* word : {"0", "off", "false", "no"}) {
    if (is_word(text, word)) return false;
  }
  return std::nullopt;
}

PERFSCOPE_COLD std::optional<std::uint64_t> parse_count(std::string_view text) noexcept {
  if (text.empty() || text.size() > 18) return std::nullopt;
  std::uint64_t count = 0;
  for (const char c : text) {
    if (c < '0' || c > '9') return std::nullopt;
    count = 10 * count + static_cast<std::uint64_t>(c - '0');
  }
  return count;
}

/// Such as "30", "1.5 s", "200ms", "5min" or "1h".
PERFSCOPE_COLD std::optional<double> parse_seconds(std::string_view text) noexcept {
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

  if (unit.empty() || is_word(unit, "s") || is_word(unit, "sec")) return value;
  if (is_word(unit, "ms")) return value / 1000;
  if (is_word(unit, "m") || is_word(unit, "min")) return value * 60;
  return is_word(unit, "h") ? std::optional(value * 3600) : std::nullopt;
}

/// An environment variable, trimmed. Unset and empty are alike.
PERFSCOPE_COLD std::string_view environment(const char* variable) noexcept {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return trim(value != nullptr ? value : "");
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
