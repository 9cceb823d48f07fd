// Tells a wasted copy by its content, and by what earlier copies held.

#ifndef PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_HISTORY_HPP
#define PERFSCOPE_BACKENDS_GPU_TRANSFER_CONTENT_HISTORY_HPP

#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/profile/profile.hpp>
#include <vector>

#include "copy.hpp"

// Where the library has it, this makes XXH3 use the CPU's widest vectors.
#if defined(__x86_64__) && !defined(XXH_INLINE_ALL) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

PERFSCOPE_BEGIN_PRIVATE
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

using Cause = Waste::Cause;  // Null for a copy that was not wasted.

/// What each place held at the last copy to or from it. Kernels change places unseen.
class History {
 public:
  static constexpr std::size_t max_places = 16'384;

  Cause send(const Copy& copy, Digest digest) {
    const Buffer* const source = holding(copy.from, digest);
    const void*& earlier = latest_targets_[digest.hash % latest_targets_.size()];
    Cause cause = nullptr;
    if (source != nullptr && source->sent_from == copy.to) {
      cause = &Waste::returned_bytes;  // Only between two buffers of the host.
    } else if (digest.is_constant) {
      cause = &Waste::constant_bytes;
    } else if (holding(copy.to, digest) != nullptr) {
      cause = &Waste::resent_bytes;
    } else if (earlier != copy.from && holding(earlier, digest) != nullptr) {
      cause = &Waste::duplicate_bytes;
    }
    remember(copy.to, {copy.bytes, digest.hash, copy.from});
    earlier = copy.to;
    return cause;
  }

  Cause fetch(const Copy& copy, Digest digest) {
    forget(copy.to, copy.bytes);
    const Buffer* const source = holding(copy.from, digest);
    if (source != nullptr && source->sent_from != nullptr) return &Waste::returned_bytes;
    remember(copy.from, {copy.bytes, digest.hash});
    return nullptr;
  }

  /// For a copy whose content is not known.
  void overwrite(const Copy& copy) {
    if (copy.lands_later) return remember(copy.to, {copy.bytes, 0, nullptr, true});
    forget(copy.to, copy.bytes);
  }

  /// Whether an earlier copy may not have landed here yet, so that what is here now is stale.
  [[nodiscard]] bool is_awaited(const void* memory, std::uint64_t bytes) const noexcept {
    for (auto each = first_in(memory); starts_in(each, memory, bytes); ++each) {
      if (each->second.is_awaited) return true;
    }
    return false;
  }

  void forget(const void* memory, std::uint64_t bytes) noexcept {
    for (auto each = first_in(memory); starts_in(each, memory, bytes);) each = places_.erase(each);
  }

  [[nodiscard]] bool has_overflowed() const noexcept { return has_overflowed_; }

 private:
  struct Buffer {
    std::uint64_t bytes = 0;
    std::uint64_t hash = 0;           // Of the size too.
    const void* sent_from = nullptr;  // Null if it was made where it is.
    bool is_awaited = false;
  };
  using Buffers = std::map<std::uintptr_t, Buffer>;  // No two overlap.

  static std::uintptr_t address(const void* memory) noexcept {
    return reinterpret_cast<std::uintptr_t>(memory);
  }

  /// The first place that ends after `memory`.
  [[nodiscard]] Buffers::const_iterator first_in(const void* memory) const noexcept {
    const auto after = places_.upper_bound(address(memory));
    if (after == places_.begin()) return after;
    const auto before = std::prev(after);
    return address(memory) - before->first < before->second.bytes ? before : after;
  }

  [[nodiscard]] bool starts_in(Buffers::const_iterator place, const void* memory,
                               std::uint64_t bytes) const noexcept {
    return place != places_.end() && place->first < address(memory) + bytes;
  }

  [[nodiscard]] const Buffer* holding(const void* memory, Digest digest) const noexcept {
    const auto place = places_.find(address(memory));
    return place != places_.end() && place->second.hash == digest.hash ? &place->second : nullptr;
  }

  void remember(const void* memory, const Buffer& place) {
    const auto same = places_.find(address(memory));
    if (same != places_.end() && same->second.bytes == place.bytes) {
      same->second = place;
      return;
    }
    forget(memory, place.bytes);
    if (places_.size() == max_places) {
      // Drops a neighbour. If it dropped the oldest, a loop over more places than fit would never
      // find a match.
      const auto next = first_in(memory);
      places_.erase(next != places_.end() ? next : std::prev(next));
      has_overflowed_ = true;
    }
    places_.emplace(address(memory), place);
  }

  Buffers places_;
  // By hash. A collision can only hide a duplicate.
  std::vector<const void*> latest_targets_ = std::vector<const void*>(4 * max_places);
  bool has_overflowed_ = false;
};

}  // namespace detail::values
PERFSCOPE_END_PRIVATE

#endif
