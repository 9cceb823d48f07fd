// Cutting a profile down to what the reader asked for, and ordering it.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_SELECTION_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_SELECTION_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/hot_spots.hpp"
#include "analysis/time.hpp"
#include "analysis/tree.hpp"

namespace perfscope::tool {

inline bool matches_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [name](const std::string& pattern) { return detail::matches(pattern, name); });
}

/// Drops the regions that match or lie too deep, with all beneath them. Their time becomes their
/// parent's own.
inline void hide(std::vector<Region>& regions, const std::vector<std::string>& patterns,
                 std::optional<std::uint64_t> deepest) {
  Ids kept;
  Ids depths(regions.size(), 1);
  for (const Region& region : regions) {
    if (region.parent) depths[region.id] += depths[*region.parent];
    if ((!deepest || depths[region.id] <= *deepest) && !matches_any(patterns, region.name)) {
      kept.push_back(region.id);
    } else if (region.parent) {
      Region& parent = regions[*region.parent];
      parent.host.self += std::min(region.host.total, parent.host.total - parent.host.self);
      parent.self_counters.clear();
    }
  }
  rearrange(regions, kept);
}

/// Keeps the regions that match, with all above and beneath them.
inline void focus(std::vector<Region>& regions, const std::vector<std::string>& patterns) {
  std::vector<bool> wanted(regions.size());
  for (const Region& region : regions)
    wanted[region.id] =
        (region.parent && wanted[*region.parent]) || matches_any(patterns, region.name);
  Ids kept;
  for (std::size_t id = regions.size(); id-- > 0;) {
    if (!wanted[id]) continue;
    kept.push_back(id);
    if (regions[id].parent) wanted[*regions[id].parent] = true;
  }
  std::reverse(kept.begin(), kept.end());
  rearrange(regions, kept);
}

enum class Order : std::uint8_t { time, self, calls, name };

/// The indices of `spots`: names rise, and figures fall.
inline Ids in_order(const std::vector<HotSpot>& spots, Order order) {
  Ids ids = all_ids(spots);
  std::stable_sort(ids.begin(), ids.end(), [&](std::size_t first, std::size_t second) {
    const HotSpot& a = spots[first];
    const HotSpot& b = spots[second];
    if (order == Order::name) return a.largest->name < b.largest->name;
    if (order == Order::calls) return a.calls > b.calls;
    return order == Order::self ? a.own > b.own : a.inclusive > b.inclusive;
  });
  return ids;
}

inline void sort_siblings(std::vector<Region>& regions, Order order) {
  std::vector<HotSpot> figures;
  figures.reserve(regions.size());
  for (const Region& region : regions)
    figures.push_back({&region, own_time(region), time_of(region), region.calls});
  rearrange(regions, in_order(figures, order));
}

}  // namespace perfscope::tool

#endif
