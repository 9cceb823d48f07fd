#ifndef PERFSCOPE_CONFIG_FILTER_HPP
#define PERFSCOPE_CONFIG_FILTER_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/pattern.hpp>
#include <perfscope/support/words.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Which scopes are recorded.
struct Filter {
  [[nodiscard]] PERFSCOPE_COLD bool excludes(std::string_view name,
                                             std::uint64_t depth) const noexcept {
    if (depth == 0) return false;  // The top of a measurement.
    if (depth > max_depth) return true;
    for (std::string_view rest = exclude; !rest.empty();) {
      const std::string_view pattern = take_item(rest);
      if (!pattern.empty() && matches(pattern, name)) return true;
    }
    return false;
  }

  bool enable = true;
  bool sampling = false;
  bool tracing = false;
  std::string exclude;
  std::uint64_t max_depth = ~std::uint64_t{0};
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
