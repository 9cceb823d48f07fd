#ifndef PERFSCOPE_TOOLS_SUPPORT_ERROR_HPP
#define PERFSCOPE_TOOLS_SUPPORT_ERROR_HPP

#include <fmt/core.h>

#include <perfscope/detail/text/utf8.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace perfscope::tool {

/// Bad input or usage, in words for the user.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

[[noreturn]] inline void reject_file(std::string_view path, std::string_view cause) {
  fail("{}: {}.", path == "-" ? "stdin" : detail::printable(path), cause);
}

inline std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace perfscope::tool

#endif
