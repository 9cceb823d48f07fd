// Ranks spend much of the run in MPI.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_MPI_TIME_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_MPI_TIME_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void mpi_time(Inquiry& inquiry, Subject& call) {
  if (call.kind != Kind::mpi) return;
  const RankSpread* const ranks = call.per_rank;
  const double mean = real(call.times->self) / inquiry.ranks;
  const double least = ranks != nullptr ? real(ranks->min_self) : mean;
  inquiry.claim(call, lesser(mean, call.own),
                {inquiry.ranks > 1 ? "A rank spends {mean_ns} in it on average. There are {calls} "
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
