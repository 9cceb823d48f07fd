#ifndef PERFSCOPE_TOOLS_SUPPORT_CHOICE_HPP
#define PERFSCOPE_TOOLS_SUPPORT_CHOICE_HPP

#include <optional>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace perfscope::tool {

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
