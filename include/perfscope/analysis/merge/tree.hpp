// Lays one tree of regions over another.

#ifndef PERFSCOPE_ANALYSIS_MERGE_TREE_HPP
#define PERFSCOPE_ANALYSIS_MERGE_TREE_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <perfscope/analysis/merge/region.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/index.hpp>
#include <tuple>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline constexpr auto identity = [](const Region& region) {
  return std::tie(region.parent, region.name, region.kind, region.direction);
};

/// Finds regions by identity in a list that grows.
class RegionFinder {
 public:
  explicit RegionFinder(const std::vector<Region>& regions) noexcept : regions_(regions) {}

  /// The list's size if `wanted` is not there; the caller must then append it.
  std::size_t find(const Region& wanted) {
    const auto is_wanted = [&](std::size_t id) {
      return identity(regions_[id]) == identity(wanted);
    };
    // Ranks mostly have the same tree, and then nothing is hashed.
    if (next_ < regions_.size() && is_wanted(next_)) return next_++;
    for (; indexed_ < regions_.size(); ++indexed_)
      index_.find_or_add(hash_of(regions_[indexed_]), [](std::size_t) { return false; });
    const std::size_t found = index_.find_or_add(hash_of(wanted), is_wanted);
    if (found == indexed_) ++indexed_;
    next_ = found + 1;
    return found;
  }

 private:
  static std::uint64_t hash_of(const Region& region) noexcept {
    return mix(hash(region.name), region.parent ? *region.parent + 1 : 0);
  }

  const std::vector<Region>& regions_;
  Index index_;
  std::size_t indexed_ = 0;
  std::size_t next_ = 0;
};

/// Each region's place in depth-first order. Siblings keep the order of the lowest rank that has
/// them.
inline std::vector<std::size_t> places_of(const std::vector<Region>& regions) {
  std::vector<std::size_t> ids(regions.size());
  std::iota(ids.begin(), ids.end(), std::size_t{0});
  const auto earlier = [&regions](std::size_t a, std::size_t b) {
    const auto order = [](const Region& region) {
      return std::tuple_cat(first_seen(*region.per_rank),
                            std::tie(region.name, region.kind, region.direction));
    };
    return order(regions[a]) < order(regions[b]);
  };
  if (!std::is_sorted(ids.begin(), ids.end(), earlier)) std::sort(ids.begin(), ids.end(), earlier);

  const std::size_t top = regions.size();
  std::vector<std::size_t> sizes(top + 1, 1);  // Of each region's subtree.
  for (std::size_t id = top; id-- > 0;) sizes[regions[id].parent.value_or(top)] += sizes[id];
  std::vector<std::size_t> taken(top + 1);  // The places that a region's children have so far.
  std::vector<std::size_t> places(top);
  for (const std::size_t id : ids) {
    std::size_t& before = taken[regions[id].parent.value_or(top)];
    places[id] = before;
    before += sizes[id];
  }
  for (std::size_t id = 0; id < top; ++id) {
    if (const auto parent = regions[id].parent) places[id] += places[*parent] + 1;
  }
  return places;
}

inline void put_in_order(std::vector<Region>& regions) {
  const std::vector<std::size_t> places = places_of(regions);
  for (std::size_t id = 0; id < regions.size(); ++id) {
    regions[id].id = places[id];
    if (auto& parent = regions[id].parent) parent = places[*parent];
  }
  for (std::size_t id = 0; id < regions.size(); ++id) {
    while (regions[id].id != id) std::swap(regions[id], regions[regions[id].id]);
  }
}

inline void combine(std::vector<Region>& into, std::vector<Region>& from) {
  RegionFinder finder(into);
  std::vector<std::size_t> ids;  // Of `from`'s regions in `into`.
  ids.reserve(from.size());
  for (Region& region : from) {
    if (region.parent) region.parent = ids[*region.parent];
    ids.push_back(finder.find(region));
    if (ids.back() < into.size()) {
      combine(into[ids.back()], region);
    } else {
      into.push_back(std::move(region));
    }
  }
  put_in_order(into);
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
