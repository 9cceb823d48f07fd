// A kernel keeps much of each thread's state in local memory.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SPILLS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SPILLS_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void spills(Inquiry& inquiry, Subject& kernel) {
  // The math library's rarely taken paths use up to 40 bytes.
  if (kernel.launch == nullptr || kernel.launch->local_bytes < 64 || is_short_kernel(kernel))
    return;
  const double local = real(kernel.launch->local_bytes);
  const double registers = real(kernel.launch->registers_per_thread);
  inquiry.claim(kernel, kernel.launch_time * lesser(0.5, local / (local + 4 * registers)),
                {"Each thread has {local_bytes} of local memory beside its {registers} registers: "
                 "spilled registers, or arrays indexed at run time.",
                 "Loosen __launch_bounds__ or -maxrregcount, unroll loops over local arrays, or "
                 "split the kernel.",
                 {local, registers}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
