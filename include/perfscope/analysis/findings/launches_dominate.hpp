// Many kernels, each too short to repay its launch.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_LAUNCHES_DOMINATE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_LAUNCHES_DOMINATE_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void launches_dominate(Inquiry& inquiry, Subject& kernel) {
  if (!is_short_kernel(kernel) || kernel.calls < 100) return;
  const double floor = inquiry.device != nullptr ? real(inquiry.device->floor) : 0;
  const double enqueueing = kernel.wall - real(kernel.region->host.first);
  inquiry.claim(kernel,
                greater(enqueueing, lesser(kernel.time, floor * kernel.calls / inquiry.ranks)),
                {"It is launched {launches} times. Each takes {enqueue_ns} to enqueue, and at most "
                 "{device_ns} on the device.",
                 "Give each launch more work: a larger problem, fused kernels, or a graph.",
                 {kernel.calls, real(kernel.region->host.total) / kernel.calls,
                  real(kernel.times->total) / real(kernel.times->calls)}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
