// The device spends longer on copies alone than on kernels.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_TRANSFERS_DOMINATE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_TRANSFERS_DOMINATE_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void transfers_dominate(Inquiry& inquiry, Subject& copy) {
  if (inquiry.device == nullptr) return;
  const double kernels = real(inquiry.device->busy_with_kernels);
  const double exposed = real(inquiry.device->busy) - kernels;
  if (kernels <= 0 || exposed <= kernels) return;
  inquiry.claim(copy, exposed * share_of_transfers(inquiry, copy),
                {"It is the transfers: the device spends {transfers_alone_ns} on them alone, and "
                 "{kernels_ns} on kernels.",
                 "Keep data on the device between kernels, copy only what has changed, or use "
                 "narrower types. A faster kernel would gain little.",
                 {exposed, kernels}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
