// A first call that takes far longer than the rest.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SLOW_FIRST_CALL_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SLOW_FIRST_CALL_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void slow_first_call(Inquiry& inquiry, Subject& subject) {
  if (subject.region == nullptr || subject.waits || subject.calls < 3) return;
  // A first launch can be slow to enqueue, or slow on the device.
  const Times& times = *subject.times;
  const Times& host = subject.region->host;
  const double first = greater(real(times.first), real(host.first)) + subject.load;
  const double typical = greater(real(times.p50), real(host.p50));
  if (!times.p90 || first <= 5 * greater(real(times.p90), real(host.p90))) return;
  inquiry.claim_inclusive(
      subject, first - typical,
      {subject.load > first / 10
           ? "The first call takes {first_ns}, and a typical later one {typical_ns}. Loading the "
             "kernel takes {load_ns} of that."
           : "The first call takes {first_ns}, and a typical later one {typical_ns}.",
       subject.gpu != nullptr
           ? "It pays for the context, and for loading or compiling the kernel. Build for this "
             "GPU's architecture, and warm up before perfscope::reset()."
           : "Look for lazy set-up, cold files and first touches of memory. Do them once, early, "
             "or warm up before perfscope::reset().",
       {first, typical, subject.load}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
