// The part of a profile that a check is about.

#ifndef PERFSCOPE_DETAIL_TESTING_SELECTION_HPP
#define PERFSCOPE_DETAIL_TESTING_SELECTION_HPP

#include <cstddef>
#include <optional>
#include <perfscope/detail/testing/paths.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Even a profile with no regions describes its run, unless recording was off.
inline bool was_recorded(const Profile& profile) noexcept {
  return !profile.regions.empty() || !profile.metadata.empty();
}

inline constexpr const char* recording_is_off =
    "recording is off (see PERFSCOPE_ENABLE and PERFSCOPE_DISABLE)";

struct Selection {
  /// An empty path selects the whole profile.
  Selection(const Profile& source, const Names& path, std::optional<Kind> kind)
      : profile(source), label(path.empty() ? "the profile" : worded(path)) {
    std::vector<bool> inside(profile.regions.size());
    for (const Region& region : profile.regions) {
      const bool named = !path.empty() && region.name == path.back() &&
                         kind.value_or(region.kind) == region.kind &&
                         names_down_to(profile, region) == path;
      if (named) roots.push_back(&region);
      inside[region.id] = named || path.empty() || (region.parent && inside[*region.parent]);
      if (inside[region.id]) regions.push_back(&region);
    }
    if (!was_recorded(profile)) {
      problem = recording_is_off;
    } else if (!path.empty() && roots.empty()) {
      problem =
          concatenate("there is no such ", kind ? to_string(*kind) : "", kind ? " " : "", "region");
      if (const Region* const nearest = nearest_region(profile, path)) {
        problem += concatenate(" (the nearest is the ", to_string(nearest->kind), " region ",
                               worded(names_down_to(profile, *nearest)), ')');
      }
    }
  }

  /// The selected regions as a profile of their own; all regions if none was found.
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
  std::string label;
  std::vector<const Region*> roots;    ///< Regions that differ in kind or direction share a path.
  std::vector<const Region*> regions;  ///< The roots and all beneath them.
  std::string problem;                 ///< Why nothing is selected.
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
