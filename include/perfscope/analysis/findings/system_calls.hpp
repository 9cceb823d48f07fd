// A region spends its time in the kernel, and page faults do not explain it.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SYSTEM_CALLS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SYSTEM_CALLS_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/analysis/findings/page_faults.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void system_calls(Inquiry& inquiry, Subject& subject) {
  const SystemUse* const use = subject.system;
  if (use == nullptr || subject.waits) return;
  const double rest = real(use->system_time) - page_fault_time(*use);
  if (rest < unpreempted_time(*use) / 3) return;
  inquiry.claim_inclusive(
      subject, rest * subject.elapsed_per_sum,
      {"It spends {system_ns} in the kernel and {user_ns} computing, with only {minor_faults} page "
       "faults.",
       "Make fewer system calls: buffer small reads and writes. `strace -c` counts them.",
       {real(use->system_time), real(use->user_time), real(use->minor_faults)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
