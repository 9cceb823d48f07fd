// Letter case in ASCII, whatever the locale.

#ifndef PERFSCOPE_SUPPORT_LETTERS_HPP
#define PERFSCOPE_SUPPORT_LETTERS_HPP

#include <cstddef>
#include <perfscope/support/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

constexpr char to_lower(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr char to_upper(char c) noexcept {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// Equal in any letter case.
constexpr bool is_word(std::string_view text, std::string_view word) noexcept {
  if (text.size() != word.size()) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (to_lower(text[i]) != to_lower(word[i])) return false;
  }
  return true;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
