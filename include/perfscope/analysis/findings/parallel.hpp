// Some threads have more to do than others.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_PARALLEL_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_PARALLEL_HPP

#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/analysis/findings/host.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// The busiest thread's time less the mean, for the slowest rank. 0 if it is within a tenth.
inline double thread_excess(const RegionFacts& subject) noexcept {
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

inline void thread_imbalance(RuleContext& context, RegionFacts& subject) {
  const double excess = thread_excess(subject);
  if (excess <= 0 || shares_its_cores(subject)) return;
  const Team* const team = subject.team;
  context.claim_inclusive(
      subject, excess,
      {"Its threads work for between {least_ns} and {most_ns}. The busiest takes {excess_ns} more "
       "than the mean.",
       "Share the work out evenly, as with schedule(dynamic) or smaller pieces.",
       {real(team != nullptr ? team->least_busy : subject.region->per_thread->min),
        real(team != nullptr ? team->most_busy : subject.region->per_thread->max), excess}});
}

// Some ranks have more to do than others.

/// The slowest rank's own time less the mean of all ranks. 0 if it is within a tenth.
inline double rank_excess(const RuleContext& context, const RegionFacts& subject) noexcept {
  if (subject.per_rank == nullptr || subject.waits) return 0;
  const double most = real(subject.per_rank->max_self);
  const double excess = most - real(subject.times->self) / context.ranks;
  return excess > most / 10 ? excess * ratio(subject.time, real(subject.per_rank->max)) : 0;
}

inline void rank_imbalance(RuleContext& context, RegionFacts& subject) {
  const double excess = rank_excess(context, subject);
  if (excess <= 0 || shares_its_cores(subject)) return;
  const RankSpread& ranks = *subject.per_rank;
  context.claim(subject, excess,
                {ranks.slowest_in_self ? "Its own time is {mean_ns} on average over {ranks} ranks, "
                                         "but {most_ns} on rank {slowest_rank}."
                                       : "Its own time is {mean_ns} on average over {ranks} ranks, "
                                         "but {most_ns} on the slowest.",
                 "Partition the work more evenly: the other ranks wait for the slowest.",
                 {real(subject.times->self) / context.ranks, context.ranks, real(ranks.max_self),
                  ranks.slowest_in_self ? real(*ranks.slowest_in_self) : 0}});
}

// Threads wait in barriers and fences, beyond what imbalance explains.

inline void barriers(RuleContext& context, RegionFacts& subject) {
  double waiting = 0;
  double imbalance = 0;
  if (subject.team != nullptr) {
    waiting =
        ratio(real(subject.team->waiting), real(subject.team->threads)) * subject.elapsed_per_sum;
    imbalance = real(subject.team->imbalance) * subject.elapsed_per_sum;
  } else if (subject.kind == Kind::wait && context.device == nullptr &&
             subject.parent->kind != Kind::kernel) {  // Waiting for a kernel is no loss.
    waiting = subject.own;
  }
  if (shares_its_cores(subject)) return;
  context.claim_inclusive(
      subject, waiting - imbalance,
      {"A thread waits for {waiting_ns} on average, in {calls} calls.",
       "Synchronise less often: join small parallel loops, use nowait, and drop needless fences.",
       {waiting, subject.calls}});
}

// Ranks spend much of the run in MPI.

inline void mpi_time(RuleContext& context, RegionFacts& call) {
  if (call.kind != Kind::mpi) return;
  const RankSpread* const ranks = call.per_rank;
  const double mean = real(call.times->self) / context.ranks;
  const double least = ranks != nullptr ? real(ranks->min_self) : mean;
  context.claim(call, lesser(mean, call.own),
                {context.ranks > 1 ? "A rank spends {mean_ns} in it on average. There are {calls} "
                                     "calls, and the rank that spends least takes {least_ns}."
                                   : "This rank spends {mean_ns} in {calls} calls.",
                 least < mean / 2
                     ? "Most of that is waiting for late ranks. Balance the work before this call."
                     : "Send fewer and larger messages, or overlap them with work by non-blocking "
                       "calls.",
                 {mean, call.calls, least}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
