// The tree of regions: paths, subtrees, filters, and the identity of a region across profiles.

#ifndef PERFSCOPE_ANALYSIS_TREE_HPP
#define PERFSCOPE_ANALYSIS_TREE_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <perfscope/analysis/stacks/frames.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace analysis {

using Ids = std::vector<std::size_t>;

template <class Node>
Ids all_ids(const std::vector<Node>& nodes) {
  Ids ids(nodes.size());
  std::iota(ids.begin(), ids.end(), std::size_t{0});
  return ids;
}

/// Orders `ids` by falling weight. Ties keep their order.
inline void sort_by_weight(Ids& ids, const std::vector<double>& weights) {
  std::stable_sort(ids.begin(), ids.end(),
                   [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
}

/// The ids from the top down to `id`. A node is anything with its `parent`'s index.
template <class Node>
Ids lineage(const std::vector<Node>& nodes, std::size_t id) {
  Ids ids;
  for (std::optional<std::size_t> at = id; at; at = nodes[*at].parent) ids.push_back(*at);
  std::reverse(ids.begin(), ids.end());
  return ids;
}

/// Keeps only the regions in `wanted`, and renumbers them depth first with siblings in that order.
/// A region goes too if one of its ancestors is not wanted.
inline void rearrange(std::vector<Region>& regions, const Ids& wanted) {
  const std::size_t top = regions.size();
  const std::size_t none = top + 1;
  Ids first_child(top + 1, none);
  Ids next_sibling(top, none);
  for (auto id = wanted.rbegin(); id != wanted.rend(); ++id)
    next_sibling[*id] = std::exchange(first_child[regions[*id].parent.value_or(top)], *id);

  for (Region& region : regions) region.id = none;
  std::size_t kept = 0;
  for (Ids pending{first_child[top]}; !pending.empty();) {
    const std::size_t id = pending.back();
    if (id == none) {
      pending.pop_back();
      continue;
    }
    pending.back() = next_sibling[id];
    pending.push_back(first_child[id]);
    Region& region = regions[id];
    region.id = kept++;
    if (region.parent) region.parent = regions[*region.parent].id;
  }
  // In place, since a large profile has no room for a second list.
  for (std::size_t id = 0; id < top; ++id) {
    while (regions[id].id != id && regions[id].id != none)
      std::swap(regions[id], regions[regions[id].id]);
  }
  regions.resize(kept);
}

/// What makes regions of different profiles the same.
struct Identity {
  std::optional<std::size_t> parent;
  std::string name;
  Kind kind = Kind::host;
  std::optional<Direction> direction;
};

/// Numbers identities in the order that it first meets them.
class Identities {
 public:
  std::size_t id_of(const Region& region, std::optional<std::size_t> parent) {
    return id_of({parent, region.name, region.kind, region.direction});
  }

  std::size_t id_of(Identity of) {
    const auto [entry, is_new] =
        ids_.try_emplace({of.parent, of.name, of.kind, of.direction}, list_.size());
    if (is_new) list_.push_back(std::move(of));
    return entry->second;
  }

  [[nodiscard]] const std::vector<Identity>& list() const { return list_; }

 private:
  using Key = std::tuple<std::optional<std::size_t>, std::string, Kind, std::optional<Direction>>;

  std::vector<Identity> list_;
  std::map<Key, std::size_t> ids_;
};

inline bool matches_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [name](const std::string& pattern) { return detail::matches(pattern, name); });
}

/// Drops the regions that match or lie too deep, with all beneath them. Their time becomes their
/// parent's own.
inline void hide(Profile& profile, const std::vector<std::string>& patterns,
                 std::optional<std::uint64_t> deepest) {
  std::vector<Region>& regions = profile.regions;
  Ids kept;
  std::vector<std::optional<std::size_t>> heirs;  // Of each region's samples.
  Ids depths(regions.size(), 1);
  for (const Region& region : regions) {
    if (region.parent) depths[region.id] += depths[*region.parent];
    const std::optional<std::size_t> heir = region.parent ? heirs[*region.parent] : std::nullopt;
    const bool stays = heir == region.parent && (!deepest || depths[region.id] <= *deepest) &&
                       !matches_any(patterns, region.name);
    heirs.push_back(stays ? region.id : heir);
    if (!stays && extras(region).sampled)
      add_samples(heir ? edit_extras(regions[*heir]).sampled : edit_extras(profile).sampled,
                  edit_extras(regions[region.id]).sampled);
    if (stays) {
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
inline void focus(Profile& profile, const std::vector<std::string>& patterns) {
  std::vector<Region>& regions = profile.regions;
  if (detail::has_stacks(profile)) edit_extras(profile).sampled.emplace();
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

using Names = std::vector<std::string_view>;

inline Names names_down_to(const Profile& profile, const Region& region) {
  Names names;
  for (const std::size_t id : lineage(profile.regions, region.id))
    names.emplace_back(profile.regions[id].name);
  return names;
}

inline std::string joined(const Names& names) {
  detail::Text text;
  for (const std::string_view& name : names) text << (&name == names.data() ? "" : "/") << name;
  return text.take();
}

/// Calls `visit(region, path)` for each region, where `frame(region)` is its part of the path.
template <class Frame, class Visit>
void walk_paths(const Profile& profile, std::string_view separator, Frame frame, Visit visit) {
  std::string path;
  std::vector<std::size_t> lengths;

  for (const Region& region : profile.regions) {
    path.resize(region.parent ? lengths[*region.parent] : 0);
    path.append(region.parent ? separator : "") += frame(region);
    lengths.push_back(path.size());
    visit(region, path);
  }
}

/// Part of a profile, which must outlive it.
struct Subtree {
  /// The regions at `path`, with all beneath them. An empty path gives the whole profile.
  Subtree(const Profile& source, const Names& path, std::optional<Kind> kind) : profile(source) {
    std::vector<bool> inside(profile.regions.size());
    for (const Region& region : profile.regions) {
      const bool named = !path.empty() && region.name == path.back() &&
                         kind.value_or(region.kind) == region.kind &&
                         names_down_to(profile, region) == path;
      if (named) roots.push_back(&region);
      inside[region.id] = named || path.empty() || (region.parent && inside[*region.parent]);
      if (inside[region.id]) regions.push_back(&region);
    }
  }

  /// Its regions as a profile of their own; the whole profile if it has no roots.
  [[nodiscard]] Profile excerpt() const {
    if (roots.empty()) return profile;
    Profile part;
    part.elapsed = profile.elapsed;
    part.estimated_counters = profile.estimated_counters;
    part.notes = profile.notes;
    std::vector<std::optional<std::size_t>> new_ids(profile.regions.size());
    for (const Region* region : regions) {
      Region& copy = part.regions.emplace_back(*region);
      new_ids[region->id] = copy.id = part.regions.size() - 1;
      if (region->parent) copy.parent = new_ids[*region->parent];
    }
    return part;
  }

  const Profile& profile;
  std::vector<const Region*> roots;    ///< Regions that differ in kind or direction share a path.
  std::vector<const Region*> regions;  ///< The roots and all beneath them.
};

inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// The region that a misspelt path most likely means; null if there are no regions. Leaving out the
/// start of a path counts as one edit.
inline const Region* nearest_region(const Profile& profile, const Names& wanted) {
  const std::string target = joined(wanted);
  const Region* nearest = nullptr;
  std::size_t least = 0;
  for (const Region& region : profile.regions) {
    Names names = names_down_to(profile, region);
    std::size_t distance = edit_distance(target, joined(names));
    if (names.size() > wanted.size()) {
      names.erase(names.begin(), names.end() - static_cast<std::ptrdiff_t>(wanted.size()));
      distance = std::min(distance, 1 + edit_distance(target, joined(names)));
    }
    if (nearest != nullptr && distance >= least) continue;
    nearest = &region;
    least = distance;
  }
  return nearest;
}

}  // namespace analysis
PERFSCOPE_END_NAMESPACE

#endif
