#ifndef PERFSCOPE_SUPPORT_PATTERN_HPP
#define PERFSCOPE_SUPPORT_PATTERN_HPP

#include <perfscope/support/macros.hpp>
#include <perfscope/support/unicode.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// `*` is any text and `?` any one character. Unlike fnmatch, it takes brackets and backslashes as
/// they are, since names such as "operator[]" hold them, and it ignores the locale.
PERFSCOPE_COLD bool matches(std::string_view pattern, std::string_view name) noexcept {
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
PERFSCOPE_END_NAMESPACE

#endif
