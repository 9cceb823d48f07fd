#ifndef PERFSCOPE_BACKENDS_VALUES_DIGEST_HPP
#define PERFSCOPE_BACKENDS_VALUES_DIGEST_HPP

#include <xxhash.h>
// Where the library has it, this makes XXH3 use the CPU's widest vectors.
#if defined(__x86_64__) && !defined(XXH_INLINE_ALL) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/support/hash.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::values {

struct Digest {
  std::uint64_t hash = 0;
  bool is_constant = false;
};

/// Reads the data once: a constant start is only compared, and the rest is only hashed.
inline Digest digest_of(const void* data, std::size_t size) noexcept {
  constexpr std::size_t block = 4096;
  const char* const bytes = static_cast<const char*>(data);
  const std::size_t first = size < block ? size : block;
  std::size_t constant = 0;
  if (std::memcmp(bytes, bytes + 1, first - 1) == 0) {
    for (std::size_t step = first; step > 0;) {
      constant += step;
      step = size - constant < block ? size - constant : block;
      if (std::memcmp(bytes + constant, bytes, step) != 0) break;
    }
  }
  const std::uint64_t start = constant << 8U | load1(bytes);
  return {mix(start, XXH3_64bits(bytes + constant, size - constant)), constant == size};
}

}  // namespace detail::values
PERFSCOPE_END_NAMESPACE

#endif
