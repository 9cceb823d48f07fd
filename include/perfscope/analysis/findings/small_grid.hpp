// A grid with too few blocks to fill the device.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SMALL_GRID_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SMALL_GRID_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void small_grid(Inquiry& inquiry, Subject& kernel) {
  if (!could_use_more_threads(inquiry, kernel) || kernel.waves <= 0 || kernel.waves >= 0.5) return;
  const double blocks = real(kernel.launch->blocks);
  inquiry.claim(kernel, kernel.launch_time * (1 - kernel.waves),
                {"Its {blocks} blocks fill {filled_share} of the device, which holds {capacity}.",
                 "Launch more blocks with less work in each, or run several such kernels at once "
                 "on different streams.",
                 {blocks, kernel.waves, blocks / kernel.waves}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
