// Stacks for flame graph tools: "main;step;solve 1500", with self time in nanoseconds.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_EXPORTERS_FOLDED_HPP
#define PERFSCOPE_EXPORTERS_FOLDED_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope/analysis/stacks/functions.hpp>
#include <perfscope/analysis/tree.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "document.hpp"
#include "formats.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Devices work beside the host, so their time has a stack of its own. A region keeps the part of
/// its time that its sampled functions leave.
inline void write_folded(const Profile& profile, Stream& out) {
  const auto frame = [](const Region& region) {
    std::string name = PlainText::safe(region.name);
    if (region.kind != Kind::function) name += kind_suffix(region);
    std::replace(name.begin(), name.end(), ';', ':');
    return name;
  };
  const auto sampled = [](const Region& region, const char* figure) {
    return static_cast<std::int64_t>(region.metric(analysis::sampled_topic, figure).value_or(0));
  };
  std::vector<std::int64_t> own;
  for (const Region& region : profile.regions) {
    own.push_back(region.kind == Kind::function ? sampled(region, "self_ns")
                                                : region.host.self.count());
    if (region.parent && profile.regions[*region.parent].kind != Kind::function)
      own[*region.parent] =
          std::max<std::int64_t>(own[*region.parent] - sampled(region, "total_ns"), 0);
  }
  analysis::walk_paths(profile, ";", frame, [&](const Region& region, const std::string& path) {
    if (own[region.id] > 0) out << path << ' ' << own[region.id] << '\n';
    if (region.device && region.device->self.count() > 0)
      out << "[device];" << path << ' ' << region.device->self.count() << '\n';
    out.checkpoint();
  });
}

inline constexpr Format folded_format{".folded", &write_folded};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
