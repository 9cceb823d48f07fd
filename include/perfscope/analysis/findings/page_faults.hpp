// A region's time goes to the kernel's handling of page faults.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_PAGE_FAULTS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_PAGE_FAULTS_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Its system time, as far as that many faults could account for it, and its waits for the disk.
inline double page_fault_time(const SystemUse& use) noexcept {
  constexpr double max_for_a_minor_fault = 20e3;
  constexpr double max_for_a_major_fault = 1e6;
  constexpr double max_to_clear_a_byte = 1;  // A huge page is one fault.
  const double system = real(use.system_time);
  const double asleep = real(use.time) - real(use.user_time) - system - preempted_time(use);
  return lesser(system, real(use.minor_faults) * max_for_a_minor_fault +
                            real(use.peak_growth_bytes) * max_to_clear_a_byte) +
         lesser(greater(0, asleep), real(use.major_faults) * max_for_a_major_fault);
}

inline double unpreempted_time(const SystemUse& use) noexcept {
  return real(use.time) - preempted_time(use);
}

inline void page_faults(Inquiry& inquiry, Subject& subject) {
  const SystemUse* const use = subject.system;
  if (use == nullptr || subject.waits || page_fault_time(*use) < unpreempted_time(*use) / 5) return;
  inquiry.claim_inclusive(
      subject, page_fault_time(*use) * subject.elapsed_per_sum,
      {"It has {minor_faults} page faults, and {major_faults} that read the disk. It spends "
       "{system_ns} in the kernel and {user_ns} computing, and peak memory rises by "
       "{peak_growth_bytes}.",
       "Allocate buffers once and reuse them, or use huge pages.",
       {real(use->minor_faults), real(use->major_faults), real(use->system_time),
        real(use->user_time), real(use->peak_growth_bytes)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
