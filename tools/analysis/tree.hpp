// Operations on a list of regions, or of anything with a parent's index and a name.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_TREE_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_TREE_HPP

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <perfscope/profile/profile.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace perfscope::tool {

using Ids = std::vector<std::size_t>;

template <class Node>
Ids all_ids(const std::vector<Node>& nodes) {
  Ids ids(nodes.size());
  std::iota(ids.begin(), ids.end(), std::size_t{0});
  return ids;
}

/// Orders `ids` by falling `weight`, and otherwise as they were.
inline void sort_by_weight(Ids& ids, const std::vector<double>& weights) {
  std::stable_sort(ids.begin(), ids.end(),
                   [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
}

/// The ids from the top down to `id`.
template <class Node>
Ids lineage(const std::vector<Node>& nodes, std::size_t id) {
  Ids ids;
  for (std::optional<std::size_t> at = id; at; at = nodes[*at].parent) ids.push_back(*at);
  std::reverse(ids.begin(), ids.end());
  return ids;
}

/// Keeps the regions in `wanted` whose ancestors all are, depth first, with siblings in that order.
inline void rearrange(std::vector<Region>& regions, const Ids& wanted) {
  const std::size_t top = regions.size();
  const std::size_t none = top + 1;
  Ids first_child(top + 1, none);
  Ids next_sibling(top, none);
  for (auto id = wanted.rbegin(); id != wanted.rend(); ++id)
    next_sibling[*id] = std::exchange(first_child[regions[*id].parent.value_or(top)], *id);

  std::vector<Region> kept;
  kept.reserve(wanted.size());
  for (Ids pending{first_child[top]}; !pending.empty();) {
    const std::size_t id = pending.back();
    if (id == none) {
      pending.pop_back();
      continue;
    }
    pending.back() = next_sibling[id];
    pending.push_back(first_child[id]);
    Region& region = regions[id];
    region.id = kept.size();
    if (region.parent) region.parent = regions[*region.parent].id;
    kept.push_back(std::move(region));
  }
  regions = std::move(kept);
}

}  // namespace perfscope::tool

#endif
