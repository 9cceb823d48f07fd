// Merges memory spaces.

#ifndef PERFSCOPE_ANALYSIS_MERGE_MEMORY_HPP
#define PERFSCOPE_ANALYSIS_MERGE_MEMORY_HPP

#include <algorithm>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/profile/memory.hpp>
#include <tuple>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::merging {

inline bool is_larger(const Allocations& a, const Allocations& b) noexcept {
  return std::tie(b.bytes, a.label, a.count) < std::tie(a.bytes, b.label, b.count);
}

/// Equal peaks are told apart by their content, so that the order of merging does not choose.
inline bool has_lower_peak(const MemorySpace& a, const MemorySpace& b) noexcept {
  constexpr auto peak = by<&MemorySpace::peak_bytes, &MemorySpace::peak_region>;
  if (peak(a) != peak(b)) return peak(a) < peak(b);
  return std::lexicographical_compare(b.at_peak.begin(), b.at_peak.end(), a.at_peak.begin(),
                                      a.at_peak.end(), &is_larger);
}

/// The ranks' peaks need not coincide, so the peak is the highest rank's and not a sum.
inline void combine(MemorySpace& into, MemorySpace& from) {
  if (has_lower_peak(into, from)) std::swap(into, from);
  into.allocations += from.allocations;
  into.allocated_bytes += from.allocated_bytes;
  constexpr auto label = by<&Allocations::label>;
  sort_by(into.not_freed, label);
  sort_by(from.not_freed, label);
  unite(into.not_freed, from.not_freed, label, [](Allocations& sum, const Allocations& more) {
    sum.count += more.count;
    sum.bytes += more.bytes;
  });
  std::sort(into.not_freed.begin(), into.not_freed.end(), &is_larger);
}

}  // namespace detail::merging
PERFSCOPE_END_NAMESPACE

#endif
