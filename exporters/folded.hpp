// Stacks for flame graph tools: "main;step;solve 1500", with self time in nanoseconds.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FOLDED_HPP
#define PERFSCOPE_EXPORTERS_FOLDED_HPP

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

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

/// Devices work beside the host, so their time has a stack of its own.
inline void write_folded(const Profile& profile, Stream& out) {
  const auto frame = [](const Region& region) {
    std::string name = PlainText::safe(region.name) + kind_suffix(region);
    std::replace(name.begin(), name.end(), ';', ':');
    return name;
  };
  walk_paths(profile, ";", frame, [&out](const Region& region, const std::string& path) {
    if (region.host.self.count() > 0) out << path << ' ' << region.host.self.count() << '\n';
    if (region.device && region.device->self.count() > 0)
      out << "[device];" << path << ' ' << region.device->self.count() << '\n';
    out.checkpoint();
  });
}

inline constexpr Format folded_format{".folded", &write_folded};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
