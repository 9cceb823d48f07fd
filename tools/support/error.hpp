#ifndef PERFSCOPE_TOOLS_SUPPORT_ERROR_HPP
#define PERFSCOPE_TOOLS_SUPPORT_ERROR_HPP

#include <fmt/core.h>

#include <optional>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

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

/// The value that `text` names, with `names` in the order of `Enum`. Empty if `text` is.
template <class Enum>
std::optional<Enum> choose(std::string_view option, std::string_view text,
                           const std::vector<std::string_view>& names) {
  if (text.empty()) return std::nullopt;
  std::string accepted;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (detail::iequals(text, names[i])) return static_cast<Enum>(i);
    accepted.append(i > 0 ? ", " : "") += names[i];
  }
  fail("{} takes one of {}, not {}.", option, accepted, detail::quoted(text));
}

}  // namespace perfscope::tool

#endif
