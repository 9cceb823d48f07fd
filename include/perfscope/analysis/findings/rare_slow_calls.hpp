// A few calls take far longer than the rest.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_RARE_SLOW_CALLS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_RARE_SLOW_CALLS_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/shared_cores.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void rare_slow_calls(Inquiry& inquiry, Subject& subject) {
  if (subject.region == nullptr || subject.waits || subject.kind == Kind::transfer) return;
  if (shares_its_cores(subject)) return;
  const double typical = real(subject.times->p50);
  double slow_calls = 0;
  double excess = 0;
  double slowest = 0;
  for (const Bin& bin : subject.times->histogram) {
    slowest = real(bin.duration);
    if (slowest <= 10 * typical) continue;
    slow_calls += real(bin.calls);
    excess += real(bin.calls) * (slowest - typical);
  }
  if (slow_calls > subject.calls / 20) return;
  inquiry.claim_inclusive(
      subject, excess * subject.elapsed_per_sum - subject.preempted_share * subject.time,
      {"{slow_calls} of its {calls} calls take over ten times the typical {typical_ns}, and up to "
       "{slowest_ns}.",
       "Put scopes on what only some calls do: growing a container, I/O, or taking a lock.",
       {slow_calls, subject.calls, typical, lesser(slowest, real(subject.times->max))}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
