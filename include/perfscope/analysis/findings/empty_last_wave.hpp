// A grid of a few waves, whose last leaves most of the device empty.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_EMPTY_LAST_WAVE_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_EMPTY_LAST_WAVE_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void empty_last_wave(Inquiry& inquiry, Subject& kernel) {
  if (!could_use_more_threads(inquiry, kernel) || kernel.waves <= 1) return;
  const double whole_waves = __builtin_ceil(kernel.waves);
  const double last = kernel.waves - (whole_waves - 1);
  if (last > 0.3) return;
  const double blocks = real(kernel.launch->blocks);
  inquiry.claim(kernel, kernel.launch_time * (1 - kernel.waves / whole_waves),
                {"Its {blocks} blocks run in {waves} waves of {capacity}, and the last is "
                 "{last_wave_share} full.",
                 "Make the grid a whole number of waves and loop over the rest, or use many more "
                 "and smaller blocks.",
                 {blocks, whole_waves, blocks / kernel.waves, last}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
