// Threads wait in barriers and fences, beyond what imbalance explains.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_BARRIERS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_BARRIERS_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/shared_cores.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void barriers(Inquiry& inquiry, Subject& subject) {
  double waiting = 0;
  double imbalance = 0;
  if (subject.team != nullptr) {
    waiting =
        ratio(real(subject.team->waiting), real(subject.team->threads)) * subject.elapsed_per_sum;
    imbalance = real(subject.team->imbalance) * subject.elapsed_per_sum;
  } else if (subject.kind == Kind::wait && inquiry.device == nullptr &&
             subject.parent->kind != Kind::kernel) {  // Waiting for a kernel is no loss.
    waiting = subject.own;
  }
  if (shares_its_cores(subject)) return;
  inquiry.claim_inclusive(
      subject, waiting - imbalance,
      {"A thread waits for {waiting_ns} on average, in {calls} calls.",
       "Synchronise less often: join small parallel loops, use nowait, and drop needless fences.",
       {waiting, subject.calls}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
