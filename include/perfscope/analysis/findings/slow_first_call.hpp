// A first call that takes far longer than the rest.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SLOW_FIRST_CALL_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SLOW_FIRST_CALL_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::finding {

PERFSCOPE_COLD double first_call_excess(const Times& times) noexcept {
  const bool stands_out = times.calls >= 3 && times.p90 && real(times.first) > 5 * real(times.p90);
  return stands_out ? real(times.first) - real(times.p50) : 0;
}

PERFSCOPE_COLD void slow_first_call(Inquiry& inquiry, Subject& subject) {
  if (subject.region == nullptr || subject.waits) return;
  const Times& host = subject.region->host;
  const Times& times =
      first_call_excess(host) > first_call_excess(*subject.times) ? host : *subject.times;
  inquiry.claim_inclusive(
      subject, first_call_excess(times),
      {"The first call takes {first_ns}, and a typical later one {typical_ns}.",
       subject.gpu != nullptr
           ? "It pays for the context, and for loading or compiling the kernel. Build for this "
             "GPU's architecture, and warm up before perfscope::reset()."
           : "Look for lazy set-up, cold files and first touches of memory. Do them once, early, "
             "or warm up before perfscope::reset().",
       {real(times.first), real(times.p50)}});
}

}  // namespace detail::finding
PERFSCOPE_END_NAMESPACE

#endif
