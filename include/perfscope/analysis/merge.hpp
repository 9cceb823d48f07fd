// One profile from those of several ranks. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_MERGE_HPP
#define PERFSCOPE_ANALYSIS_MERGE_HPP

#include <perfscope/detail/base/hide_macros.inc>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/analysis/merge/gpu.hpp>
#include <perfscope/analysis/merge/labels.hpp>
#include <perfscope/analysis/merge/memory.hpp>
#include <perfscope/analysis/merge/tree.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline bool is_blank(const Profile& profile) noexcept {
  return profile.merged_ranks == 0 && profile.elapsed == Duration{} && profile.regions.empty() &&
         profile.metadata.empty() && profile.notes.empty();
}

/// Gives a process's own profile the form of a merged one.
inline void prepare(Profile& profile) {
  const std::optional<std::uint64_t> rank = metadata_count(profile, "rank");
  for (std::size_t id = 0; id < profile.regions.size(); ++id) {
    if (!profile.regions[id].per_rank) prepare(profile.regions[id], rank, id);
  }
  if (profile.merged_ranks > 0) return;
  profile.merged_ranks = 1;
  profile.timeline.reset();  // It is one process's, and would grow with the job.
  sort_by(profile.metadata, key);
  sort_by(profile.memory, by<&MemorySpace::name>);
  sort_by(profile.devices, model);
  for (Device& device : profile.devices) sort_by(device.activity, sort_of_activity);
}

inline void note_limits(const std::vector<Region>& regions, std::vector<std::string>& notes) {
  for (const Region& region : regions) {
    if (region.host.total == Duration::max()) {
      notes.emplace_back(
          "Some totals stop at 292 years, the most that a profile holds. Their means and "
          "deviations are wrong; their minima and maxima are right.");
    }
    if (region.gpu && region.gpu->launches.size() >= max_launches) {
      notes.push_back(concatenate("A merged kernel lists only its ", max_launches,
                                  " largest launch configurations."));
    }
  }
}

}  // namespace detail::merging

/// The profile of the ranks of both; either may be merged already, and `Profile{}` stands for none.
/// Neither order nor grouping changes the result, apart from the rounding of `flops`. Its size
/// follows the number of distinct regions, not of ranks. Move the arguments in to spare copies.
///
/// Calls, totals and amounts are sums, and wall time is the slowest rank's. A rank's number is its
/// metadatum `rank`. Parents must come before their children, as they do in any snapshot.
[[nodiscard]] inline Profile merge(Profile a, Profile b) {
  using namespace detail::merging;
  if (is_blank(a)) std::swap(a, b);
  if (is_blank(a)) return a;
  prepare(a);
  if (is_blank(b)) return a;
  prepare(b);

  a.merged_ranks += b.merged_ranks;
  detail::merging::keep_greatest(a.peak_memory_bytes, b.peak_memory_bytes);
  detail::merging::keep_greatest(a.preempted_share, b.preempted_share);
  detail::merging::keep_greatest(a.scope_cost, b.scope_cost);
  detail::merging::keep_greatest(a.unoptimised_files, b.unoptimised_files);
  if (std::tie(a.elapsed, a.outside) < std::tie(b.elapsed, b.outside)) {
    a.elapsed = b.elapsed;
    a.outside = b.outside;
  }
  combine_metadata(a, b);
  combine(a.regions, b.regions);
  const auto combine_both = [](auto& into, auto& from) { combine(into, from); };
  unite(a.devices, b.devices, model, combine_both);
  unite(a.memory, b.memory, by<&MemorySpace::name>, combine_both);
  unite_texts(a.estimated_counters, b.estimated_counters);
  note_limits(a.regions, b.notes);
  combine_notes(a.notes, b.notes);
  return a;
}

PERFSCOPE_END_NAMESPACE

#include <perfscope/detail/base/restore_macros.inc>

#endif
