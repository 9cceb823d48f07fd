// Much of a region, or of the run, is in none of its annotated parts.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_UNANNOTATED_TIME_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_UNANNOTATED_TIME_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void unannotated_time(Inquiry& inquiry, Subject& subject) {
  if (subject.kind != Kind::host || !subject.has_annotated_parts) return;
  // It may have been waiting for children on other threads or for a device, or timing its children.
  const double rest = lesser(subject.own, subject.wall - subject.in_children) -
                      inquiry.device_busy -
                      subject.calls_of_children * real(inquiry.profile.scope_cost);
  if (rest < subject.wall / 3) return;
  inquiry.claim(subject, rest,
                {subject.region != nullptr
                     ? "{unannotated_ns}, or {run_share} of the run, is in none of its children."
                     : "{unannotated_ns}, or {run_share} of the run, is outside any region.",
                 "Add scopes there, so that the report can say what that time is.",
                 {rest, rest / inquiry.run}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
