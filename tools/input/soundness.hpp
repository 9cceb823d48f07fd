// What analysis and exporters take for granted of a Profile, checked for one that came from a file.
#ifndef PERFSCOPE_TOOLS_INPUT_SOUNDNESS_HPP
#define PERFSCOPE_TOOLS_INPUT_SOUNDNESS_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

/// What is wrong with the region, or null.
inline const char* flaw_of(const Region& region, std::size_t index) {
  if (region.id != index) return "id must be its index";
  if (region.parent && *region.parent >= index) return "parent must be an earlier region";
  if (region.flops && *region.flops < 0) return "flops must not be negative";
  return nullptr;
}

inline void make_sound(Profile& profile, const std::string& path) {
  std::vector<Region>& regions = profile.regions;
  std::vector<std::size_t> depths(regions.size(), 1);
  bool is_depth_first = true;
  std::vector<std::size_t> open;  // The path to the region before.
  Duration longest{};
  for (std::size_t id = 0; id < regions.size(); ++id) {
    Region& region = regions[id];
    if (region.host.calls == 0 && region.host.max.count() > 0) region.host.calls = region.calls;
    if (const char* flaw = flaw_of(region, id))
      reject_file(path, fmt::format("regions[{}].{}", id, flaw));
    if (region.parent) depths[id] += depths[*region.parent];
    while (!open.empty() && open.back() != region.parent) open.pop_back();
    is_depth_first = is_depth_first && open.size() + 1 == depths[id];
    open.push_back(id);
    if (!region.parent && region.kind != Kind::section)
      longest += std::min(detail::host_time(region), Duration::max() - longest);
  }
  if (!detail::has_sound_stacks(profile))
    reject_file(path, "its frames must be depth first, and each must have one of its functions");
  // A file need not be in depth-first order, nor give the elapsed time.
  if (!is_depth_first) rearrange(regions, all_ids(regions));
  if (profile.elapsed == Duration{} && !profile.outside) profile.elapsed = longest;
}

}  // namespace perfscope::tool

#endif
