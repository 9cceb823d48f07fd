// What a program does with the recording as a whole. All of it is safe from any thread at any time.
#ifndef PERFSCOPE_CONTROL_HPP
#define PERFSCOPE_CONTROL_HPP

#include <cstdint>
#include <perfscope/config.hpp>
#include <perfscope/profile.hpp>
#include <perfscope/status.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/text_view.hpp>
#include <type_traits>

PERFSCOPE_BEGIN_NAMESPACE

/// Replaces the settings given earlier. Environment variables win.
PERFSCOPE_API void configure(const Config& config) noexcept;

/// Everything recorded since the start or the last `reset()`, open scopes included.
[[nodiscard]] PERFSCOPE_API Profile snapshot() noexcept;

/// Forgets what was recorded. Open scopes start afresh; metadata stays.
PERFSCOPE_API void reset() noexcept;

/// Writes to `stderr`, `stdout`, or a path whose extension picks the format.
PERFSCOPE_API Status write(const Profile& profile, detail::TextView destination) noexcept;

/// Writes the configured outputs now. They are written again at exit.
PERFSCOPE_API Status flush() noexcept;

namespace detail {
PERFSCOPE_API bool count_unoptimised_file() noexcept;
PERFSCOPE_API void store_metadata(std::string_view key, bool value) noexcept;
PERFSCOPE_API void store_metadata(std::string_view key, std::int64_t value) noexcept;
PERFSCOPE_API void store_metadata(std::string_view key, std::uint64_t value) noexcept;
PERFSCOPE_API void store_metadata(std::string_view key, double value) noexcept;
PERFSCOPE_API void store_metadata(std::string_view key, std::string_view value) noexcept;
}  // namespace detail

/// Describes the run with a number, truth value or string. A later value replaces an earlier one.
template <class T>
void set_metadata(detail::TextView key, const T& value) noexcept {
  if constexpr (std::is_same_v<T, bool>) {
    detail::store_metadata(key.text, value);
  } else if constexpr (std::is_same_v<T, char>) {
    detail::store_metadata(key.text, std::string_view(&value, 1));
  } else if constexpr (std::is_floating_point_v<T>) {
    detail::store_metadata(key.text, static_cast<double>(value));
  } else if constexpr (std::is_signed_v<T>) {
    detail::store_metadata(key.text, static_cast<std::int64_t>(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    detail::store_metadata(key.text, static_cast<std::uint64_t>(value));
  } else {
    detail::store_metadata(key.text, detail::TextView(value).text);
  }
}

PERFSCOPE_END_NAMESPACE

#endif
