#ifndef PERFSCOPE_DETAIL_BASE_INDEX_HPP
#define PERFSCOPE_DETAIL_BASE_INDEX_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/array.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Finds the items of an array by their hashes. Items are numbered in the order they are added.
class Index {
 public:
  /// The item with this `hash` for which `is_same(item)` holds. If there is none, adds one.
  template <class IsSame>
  std::size_t find_or_add(std::uint64_t hash, IsSame is_same) {
    if (2 * hashes_.size() >= slots_.size()) grow();
    std::size_t slot = hash;
    for (; at(slot) != 0; ++slot) {
      const std::size_t item = at(slot) - 1;
      if (hashes_[item] == hash && is_same(item)) return item;
    }
    hashes_.push_back(hash);
    at(slot) = static_cast<std::uint32_t>(hashes_.size());
    return hashes_.size() - 1;
  }

 private:
  std::uint32_t& at(std::size_t slot) noexcept { return slots_[slot & (slots_.size() - 1)]; }

  PERFSCOPE_OUT_OF_LINE void grow() {
    const std::size_t size = slots_.empty() ? 64 : 2 * slots_.size();
    slots_.clear();
    slots_.add(size);
    for (std::uint32_t item = 0; item < hashes_.size(); ++item) {
      std::size_t slot = hashes_[item];
      while (at(slot) != 0) ++slot;
      at(slot) = item + 1;
    }
  }

  Array<std::uint64_t> hashes_;
  Array<std::uint32_t> slots_;  // An item's number plus one, or 0.
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
