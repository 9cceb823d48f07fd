#ifndef PERFSCOPE_ANALYSIS_MERGE_EVIDENCE_HPP
#define PERFSCOPE_ANALYSIS_MERGE_EVIDENCE_HPP

#include <cstddef>
#include <perfscope/analysis/merge/rules.hpp>
#include <perfscope/profile/evidence.hpp>

PERFSCOPE_BEGIN_NAMESPACE

namespace detail::merging {

inline void combine(Team& into, const Team& from) {
  keep_greatest(into.threads, from.threads);
  for (const auto time : {&Team::busy, &Team::waiting, &Team::imbalance})
    add(into.*time, from.*time);
  keep_least(into.least_busy, from.least_busy);
  keep_greatest(into.most_busy, from.most_busy);
}

inline void combine(SystemUse& into, const SystemUse& from) {
  for (const auto time : {&SystemUse::time, &SystemUse::user_time, &SystemUse::system_time})
    add(into.*time, from.*time);
  for (const auto count : {&SystemUse::calls, &SystemUse::minor_faults, &SystemUse::major_faults,
                           &SystemUse::voluntary_switches, &SystemUse::involuntary_switches,
                           &SystemUse::peak_growth_bytes}) {
    into.*count += from.*count;
  }
}

/// Points add up only where they stand for the same steps. Otherwise there are none.
inline void combine(Trend& into, const Trend& from) {
  if (into.steps_per_point != from.steps_per_point || into.points.size() != from.points.size())
    into = {};
  for (std::size_t i = 0; i < into.points.size(); ++i) add(into.points[i], from.points[i]);
}

inline void combine(Waste& into, const Waste& from) {
  into.add_counts(from);
  if (into.time && from.time) return add(*into.time, *from.time);
  into.time.reset();
}

}  // namespace detail::merging

PERFSCOPE_END_NAMESPACE

#endif
