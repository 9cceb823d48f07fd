// Some ranks have more to do than others.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_RANK_IMBALANCE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_RANK_IMBALANCE_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/shared_cores.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// The slowest rank's own time less the mean of all ranks. 0 if it is within a tenth.
inline double rank_excess(const Inquiry& inquiry, const Subject& subject) noexcept {
  if (subject.per_rank == nullptr || subject.waits) return 0;
  const double most = real(subject.per_rank->max_self);
  const double excess = most - real(subject.times->self) / inquiry.ranks;
  return excess > most / 10 ? excess * ratio(subject.time, real(subject.per_rank->max)) : 0;
}

inline void rank_imbalance(Inquiry& inquiry, Subject& subject) {
  const double excess = rank_excess(inquiry, subject);
  if (excess <= 0 || shares_its_cores(subject)) return;
  const RankSpread& ranks = *subject.per_rank;
  inquiry.claim(subject, excess,
                {ranks.slowest_in_self ? "Its own time is {mean_ns} on average over {ranks} ranks, "
                                         "but {most_ns} on rank {slowest_rank}."
                                       : "Its own time is {mean_ns} on average over {ranks} ranks, "
                                         "but {most_ns} on the slowest.",
                 "Partition the work more evenly: the other ranks wait for the slowest.",
                 {real(subject.times->self) / inquiry.ranks, inquiry.ranks, real(ranks.max_self),
                  ranks.slowest_in_self ? real(*ranks.slowest_in_self) : 0}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
