// A region so short that timing it changes its time.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_TOO_SHORT_TO_MEASURE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_TOO_SHORT_TO_MEASURE_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void too_short_to_measure(Inquiry& inquiry, Subject& subject) {
  if (subject.region == nullptr || subject.kind != Kind::host) return;
  if (subject.times->margin) return;  // Sampling has left most calls untimed.
  const double cost = real(inquiry.profile.scope_cost);
  const double typical = real(subject.times->p50);
  if (!subject.times->p50 || typical > 10 * cost) return;
  inquiry.claim(subject, subject.calls * cost * subject.elapsed_per_sum,
                {"It has {calls} calls of typically {typical_ns}, and timing one costs at least "
                 "{scope_cost_ns}.",
                 "Move the scope out of the loop, name it in PERFSCOPE_EXCLUDE, or set "
                 "PERFSCOPE_SAMPLING=auto.",
                 {subject.calls, typical, cost}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
