// Some threads have more to do than others.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_THREAD_IMBALANCE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_THREAD_IMBALANCE_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/shared_cores.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// The busiest thread's time less the mean, for the slowest rank. 0 if it is within a tenth.
inline double thread_excess(const Subject& subject) noexcept {
  double excess = 0;
  if (subject.team != nullptr) {
    excess = real(subject.team->imbalance) * subject.elapsed_per_sum;
  } else if (subject.region != nullptr && subject.region->per_thread && !subject.in_team &&
             !subject.waits && subject.gpu == nullptr) {
    const RankSpread* const ranks = subject.per_rank;
    const double most = real(subject.region->per_thread->max);
    const double sum = real(ranks != nullptr ? ranks->max : subject.times->total);
    const double mean = real(subject.region->per_thread->mean) *
                        (ranks != nullptr ? ratio(sum, real(ranks->mean)) : 1);
    const bool side_by_side = subject.wall < (most + sum) / 2;
    if (side_by_side) excess = most - mean;
  }
  return excess > subject.wall / 10 ? excess : 0;
}

inline void thread_imbalance(Inquiry& inquiry, Subject& subject) {
  const double excess = thread_excess(subject);
  if (excess <= 0 || shares_its_cores(subject)) return;
  const Team* const team = subject.team;
  inquiry.claim_inclusive(
      subject, excess,
      {"Its threads work for between {least_ns} and {most_ns}. The busiest takes {excess_ns} more "
       "than the mean.",
       "Share the work out evenly, as with schedule(dynamic) or smaller pieces.",
       {real(team != nullptr ? team->least_busy : subject.region->per_thread->min),
        real(team != nullptr ? team->most_busy : subject.region->per_thread->max), excess}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
