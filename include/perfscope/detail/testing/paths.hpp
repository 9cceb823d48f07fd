// Finding regions by path, and the nearest path to one that is misspelt.

#ifndef PERFSCOPE_DETAIL_TESTING_PATHS_HPP
#define PERFSCOPE_DETAIL_TESTING_PATHS_HPP

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

using Names = std::vector<std::string_view>;

inline Names names_down_to(const Profile& profile, const Region& region) {
  Names names{region.name};
  for (auto above = region.parent; above; above = profile.regions[*above].parent) {
    names.emplace_back(profile.regions[*above].name);
  }
  std::reverse(names.begin(), names.end());
  return names;
}

inline std::string joined(const Names& names) {
  Text text;
  for (const std::string_view& name : names) text << (&name == names.data() ? "" : "/") << name;
  return text.take();
}

/// As it would be written in a check: {"solve", "assemble"}.
inline std::string worded(const Names& names) {
  Text text;
  for (const std::string_view name : names)
    text << (text.view().empty() ? "" : ", ") << quoted(name);
  return concatenate('{', text.view(), '}');
}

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

/// Null if there are no regions. Leaving out the start of a path counts as one slip.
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

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
