#ifndef PERFSCOPE_DETAIL_TESTING_READING_HPP
#define PERFSCOPE_DETAIL_TESTING_READING_HPP

#include <optional>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Why there is no figure.
struct Unknown {
  template <class... Parts>
  explicit Unknown(const Parts&... parts) : reason(concatenate(parts...)) {}
  template <class... Parts>
  static Unknown about(const Region& region, const Parts&... parts) {
    return Unknown(detail::quoted(region.name), ' ', parts...);
  }

  std::string reason;
};

/// A figure from a profile, or the reason that it has none.
template <class T>
struct Reading {
  // NOLINTBEGIN(google-explicit-constructor)
  Reading(T figure, bool estimated = false) : value(figure), is_estimate(estimated) {}
  Reading(Unknown why) : unknown(std::move(why)) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<T> value;
  bool is_estimate = false;
  Unknown unknown{""};
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
