// Strings as callers pass them, and their letter case.

#ifndef PERFSCOPE_DETAIL_BASE_STRINGS_HPP
#define PERFSCOPE_DETAIL_BASE_STRINGS_HPP

#include <cstddef>
#include <perfscope/detail/base/macros.hpp>
#include <string_view>
#include <type_traits>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// A parameter that takes whatever `std::string_view` takes, and survives a null pointer.
struct TextView {
  // NOLINTBEGIN(google-explicit-constructor): callers pass plain strings.
  constexpr TextView(const char* string) noexcept : text(string != nullptr ? string : "(null)") {}

  template <class T, std::enable_if_t<std::is_convertible_v<const T&, std::string_view> &&
                                          !std::is_convertible_v<const T&, const char*>,
                                      int> = 0>
  constexpr TextView(const T& string) noexcept : text(string) {}
  // NOLINTEND(google-explicit-constructor)

  std::string_view text;
};

constexpr bool is_identifier_character(char c) noexcept {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Letter case in ASCII, whatever the locale.

constexpr char to_lower(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr char to_upper(char c) noexcept {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// Equal in any letter case.
constexpr bool iequals(std::string_view text, std::string_view word) noexcept {
  if (text.size() != word.size()) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (to_lower(text[i]) != to_lower(word[i])) return false;
  }
  return true;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
