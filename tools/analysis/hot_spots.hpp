// The flat view: regions of one name and kind taken together, wherever they are in the tree.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_HOT_SPOTS_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_HOT_SPOTS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <vector>

#include "analysis/identity.hpp"
#include "analysis/time.hpp"
#include "analysis/tree.hpp"

namespace perfscope::tool {

struct HotSpot {
  /// Is it GPU work that took the host longer to enqueue than the device to do?
  [[nodiscard]] bool is_enqueueing() const {
    return largest->gpu && host_time(*largest) > device_time(*largest);
  }

  const Region* largest = nullptr;  ///< Of the regions in it, the one with the most own time.
  double own = 0;
  double inclusive = 0;  ///< A recursive call counts once.
  std::uint64_t calls = 0;
  std::uint64_t places = 0;
};

/// In the order of the tree.
inline std::vector<HotSpot> find_hot_spots(const Profile& profile) {
  Identities names;
  std::vector<HotSpot> spots;
  Ids spot_of;
  Ids open;        // The regions from the top down to the one at hand.
  Ids times_open;  // For each spot, how many of those belong to it.
  for (const Region& region : profile.regions) {
    for (; !open.empty() && open.back() != region.parent; open.pop_back())
      --times_open[spot_of[open.back()]];
    const std::size_t id = names.id_of(region, std::nullopt);
    if (id == spots.size()) {
      spots.push_back({&region});
      times_open.push_back(0);
    }
    spot_of.push_back(id);
    open.push_back(region.id);

    HotSpot& spot = spots[id];
    if (own_time(region) > own_time(*spot.largest)) spot.largest = &region;
    spot.own += own_time(region);
    if (times_open[id]++ == 0) spot.inclusive += std::max(host_time(region), device_time(region));
    spot.calls += region.calls;
    ++spot.places;
  }
  return spots;
}

}  // namespace perfscope::tool

#endif
