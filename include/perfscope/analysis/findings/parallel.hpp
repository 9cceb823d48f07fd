// Rules on threads and ranks that wait for each other.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_PARALLEL_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_PARALLEL_HPP

#include <perfscope/analysis/findings/engine.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// The busiest thread's time less the mean, for the slowest rank. 0 if it is within a tenth.
inline double thread_excess(const RegionFacts& facts) noexcept {
  double excess = 0;
  if (facts.team != nullptr) {
    excess = as_double(facts.team->imbalance) * facts.elapsed_per_sum;
  } else if (facts.region != nullptr && facts.region->per_thread && !facts.in_team &&
             !facts.waits && facts.gpu == nullptr) {
    const RankSpread* const ranks = facts.per_rank;
    const double most = as_double(facts.region->per_thread->max);
    const double sum = as_double(ranks != nullptr ? ranks->max : facts.times->total);
    const double mean = as_double(facts.region->per_thread->mean) *
                        (ranks != nullptr ? ratio(sum, as_double(ranks->mean)) : 1);
    const bool side_by_side = facts.wall < (most + sum) / 2;
    if (side_by_side) excess = most - mean;
  }
  return excess > facts.wall / 10 ? excess : 0;
}

/// Some threads have more to do than others.
inline void thread_imbalance(RuleContext& context, RegionFacts& facts) {
  const double excess = thread_excess(facts);
  if (excess <= 0 || facts.shares_its_cores()) return;
  const Team* const team = facts.team;
  context.report_inclusive(
      facts, excess,
      {"Its threads work for between {least_ns} and {most_ns}. The busiest takes {excess_ns} more "
       "than the mean.",
       "Share the work out evenly, as with schedule(dynamic) or smaller pieces.",
       {as_double(team != nullptr ? team->least_busy : facts.region->per_thread->min),
        as_double(team != nullptr ? team->most_busy : facts.region->per_thread->max), excess}});
}

/// The slowest rank's own time less the mean of all ranks. 0 if it is within a tenth.
inline double rank_excess(const RuleContext& context, const RegionFacts& facts) noexcept {
  if (facts.per_rank == nullptr || facts.waits) return 0;
  const double most = as_double(facts.per_rank->max_self);
  const double excess = most - as_double(facts.times->self) / context.ranks;
  return excess > most / 10 ? excess * ratio(facts.time, as_double(facts.per_rank->max)) : 0;
}

/// Some ranks have more to do than others.
inline void rank_imbalance(RuleContext& context, RegionFacts& facts) {
  const double excess = rank_excess(context, facts);
  if (excess <= 0 || facts.shares_its_cores()) return;
  const RankSpread& ranks = *facts.per_rank;
  context.report(
      facts, excess,
      {ranks.slowest_in_self ? "Its own time is {mean_ns} on average over {ranks} ranks, "
                               "but {most_ns} on rank {slowest_rank}."
                             : "Its own time is {mean_ns} on average over {ranks} ranks, "
                               "but {most_ns} on the slowest.",
       "Partition the work more evenly: the other ranks wait for the slowest.",
       {as_double(facts.times->self) / context.ranks, context.ranks, as_double(ranks.max_self),
        ranks.slowest_in_self ? as_double(*ranks.slowest_in_self) : 0}});
}

/// Threads wait in barriers and fences, beyond what imbalance explains.
inline void barriers(RuleContext& context, RegionFacts& facts) {
  double waiting = 0;
  double imbalance = 0;
  if (facts.team != nullptr) {
    waiting = ratio(as_double(facts.team->waiting), as_double(facts.team->threads)) *
              facts.elapsed_per_sum;
    imbalance = as_double(facts.team->imbalance) * facts.elapsed_per_sum;
  } else if (facts.kind == Kind::wait && context.device == nullptr &&
             facts.parent->kind != Kind::kernel) {  // Waiting for a kernel is no loss.
    waiting = facts.own;
  }
  if (facts.shares_its_cores()) return;
  context.report_inclusive(
      facts, waiting - imbalance,
      {"A thread waits for {waiting_ns} on average, in {calls} calls.",
       "Synchronise less often: join small parallel loops, use nowait, and drop needless fences.",
       {waiting, facts.calls}});
}

/// Ranks spend much of the run in MPI.
inline void mpi_time(RuleContext& context, RegionFacts& call) {
  if (call.kind != Kind::mpi || call.shares_its_cores()) return;
  const RankSpread* const ranks = call.per_rank;
  const double mean = as_double(call.times->self) / context.ranks;
  const double least = ranks != nullptr ? as_double(ranks->min_self) : mean;
  context.report(call, std::min(mean, call.own),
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
