#ifndef PERFSCOPE_SUPPORT_TEXT_VIEW_HPP
#define PERFSCOPE_SUPPORT_TEXT_VIEW_HPP

#include <perfscope/support/macros.hpp>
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

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
