#ifndef PERFSCOPE_DETAIL_BASE_HASH_HPP
#define PERFSCOPE_DETAIL_BASE_HASH_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Spreads every bit of both words over the result.
PERFSCOPE_ALWAYS_INLINE constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) noexcept {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{a ^ 0x9e3779b97f4a7c15U} * (b ^ 0xd1b54a32d192ed03U);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

// Spelt out in bytes so as to be constexpr. Compilers turn each into one load.
PERFSCOPE_ALWAYS_INLINE constexpr std::uint64_t load1(const char* bytes) noexcept {
  return static_cast<unsigned char>(*bytes);
}
PERFSCOPE_ALWAYS_INLINE constexpr std::uint64_t load4(const char* bytes) noexcept {
  return load1(bytes) | load1(bytes + 1) << 8U | load1(bytes + 2) << 16U | load1(bytes + 3) << 24U;
}
PERFSCOPE_ALWAYS_INLINE constexpr std::uint64_t load8(const char* bytes) noexcept {
  return load4(bytes) | load4(bytes + 4) << 32U;
}

/// The same at compile time and at run time.
constexpr std::uint64_t hash(std::string_view text) noexcept {
  const char* bytes = text.data();
  const std::size_t size = text.size();
  std::uint64_t state = 0;
  if (size > 16) {
    const char* const last = bytes + size - 16;
    for (; bytes < last; bytes += 16) state = mix(load8(bytes), load8(bytes + 8) ^ state);
    state = mix(load8(last), load8(last + 8) ^ state);
  } else if (size >= 8) {
    state = mix(load8(bytes), load8(bytes + size - 8));
  } else if (size >= 4) {
    state = mix(load4(bytes), load4(bytes + size - 4));
  } else if (size > 0) {
    state = mix(load1(bytes) | load1(bytes + size / 2) << 8U, load1(bytes + size - 1));
  }
  return mix(state, size);
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
