// The operating system gives a region's cores to something else.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SHARED_CORES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SHARED_CORES_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Its times then say little about the program, so other rules leave it alone.
inline bool shares_its_cores(const Subject& subject) noexcept {
  return subject.preempted_share >= 0.2;
}

inline void shared_cores(Inquiry& inquiry, Subject& subject) {
  if (subject.system == nullptr || !shares_its_cores(subject)) return;
  inquiry.claim_inclusive(
      subject, preempted_time(*subject.system) * subject.elapsed_per_sum,
      {"Its threads lose their cores {involuntary_switches} times, for about {preempted_share} of "
       "their time.",
       "Run no more threads and ranks than there are free cores, and check how they are pinned.",
       {real(subject.system->involuntary_switches), subject.preempted_share}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
