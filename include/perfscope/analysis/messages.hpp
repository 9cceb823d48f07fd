// Where MPI's calls come from, and how much of their time is waiting for a late partner.

#ifndef PERFSCOPE_ANALYSIS_MESSAGES_HPP
#define PERFSCOPE_ANALYSIS_MESSAGES_HPP

#include <algorithm>
#include <optional>
#include <perfscope/analysis/merge/extras.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/profile/extras.hpp>
#include <perfscope/profile/region_time.hpp>
#include <string>

PERFSCOPE_BEGIN_PRIVATE
namespace analysis {

using detail::CallSite;
using detail::CallsOfSize;

/// The longest that a call is taken to be moving data, if the fastest of its size took `least`.
inline double longest_move(double least) noexcept { return 3 * least + 2e3; }

/// A wait that found its message there already says nothing of the link, and none is faster.
inline double fastest_move(std::uint64_t bytes) noexcept { return static_cast<double>(bytes) / 40; }

/// An estimate, summed over ranks, that needs no synchronisation: whoever comes last waits for
/// nobody, so the fastest call of a size on any rank shows what moving that much takes.
inline std::optional<double> late_time(const Profile& profile, const Region& region) {
  using detail::nanoseconds;
  const std::optional<detail::Messages>& messages = detail::extras(region).messages;
  if (!messages || matches_one({"MPI_I*", "MPI_Test*", "MPI_File_*", "MPI_Start*"}, region.name))
    return std::nullopt;
  const bool is_between_two =
      matches_one({"MPI_*end", "MPI_*ecv", "MPI_Wait", "MPI_Waitany", "MPI_*robe"}, region.name);
  double time = 0;
  double moving = 0;
  for (const CallsOfSize& size : messages->calls_by_size) {
    double least = nanoseconds(size.least);
    for (const CallsOfSize& single : detail::extras(profile).single_messages) {
      if (is_between_two && single.bytes == size.bytes)
        least = std::min(least, nanoseconds(single.least));
    }
    least = std::max(least, fastest_move(size.bytes));
    time += nanoseconds(size.time);
    moving +=
        std::min(nanoseconds(size.moving), static_cast<double>(size.calls) * longest_move(least));
  }
  if (time <= 0) return std::nullopt;
  return nanoseconds(region.host.total) * std::max(1 - moving / time, 0.0);
}

inline std::string place_of(const CallSite& site) {
  return site.place.empty() ? name_by_offset(site.module, site.offset) : site.place;
}

/// By falling time.
inline std::vector<CallSite> sites_of(const Region& region) {
  const std::optional<detail::Messages>& messages = detail::extras(region).messages;
  std::vector<CallSite> sites = messages ? messages->sites : std::vector<CallSite>();
  std::stable_sort(sites.begin(), sites.end(), [](auto& a, auto& b) { return a.time > b.time; });
  return sites;
}

inline bool has_unnamed_code(const Profile& profile) {
  for (const Region& region : profile.regions) {
    const std::optional<detail::Messages>& messages = detail::extras(region).messages;
    if (messages && !messages->sites.empty() && messages->sites[0].place.empty()) return true;
  }
  return has_unnamed_functions(profile);
}

/// Names sampled frames and call sites.
template <class Symboliser>
void name_code(Profile& profile, const Symboliser& symboliser) {
  using namespace detail::merging;
  if (has_unnamed_functions(profile)) name_frames(profile, symboliser);
  for (Region& region : profile.regions) {
    if (!detail::extras(region).messages) continue;
    std::vector<CallSite>& sites = detail::edit_extras(region).messages->sites;
    for (CallSite site : std::exchange(sites, {})) {
      if (site.place.empty())
        site.place = symboliser.describe({{}, site.module, {}, site.build_id}, site.offset);
      if (!site.place.empty())
        site = {site.place, {}, {}, 0, site.calls, site.time, site.bytes_sent};
      std::vector<CallSite> one{std::move(site)};
      unite(sites, one, site_key, combine_fields);
    }
  }
}

}  // namespace analysis
PERFSCOPE_END_PRIVATE

#endif
