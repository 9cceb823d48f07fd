// Copies and kernels take turns, though each could hide the other.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_NO_OVERLAP_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_NO_OVERLAP_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void no_overlap(Inquiry& inquiry, Subject& copy) {
  if (inquiry.device == nullptr) return;
  const double kernels = real(inquiry.device->busy_with_kernels);
  const double transfers = real(inquiry.device->busy_with_transfers);
  const double both = greater(0, kernels + transfers - real(inquiry.device->busy));
  const double possible = lesser(kernels, transfers);
  if (both >= possible / 4) return;
  inquiry.claim(copy, (possible - both) * share_of_transfers(inquiry, copy),
                {"Kernels take {kernels_ns} and transfers {transfers_ns}, and they run at once "
                 "for {overlap_ns}.",
                 "Split the work into batches on two or more streams, with pinned memory.",
                 {kernels, transfers, both}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
