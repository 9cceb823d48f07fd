// Large copies from or to memory that is not pinned.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_PAGEABLE_COPIES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_PAGEABLE_COPIES_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void pageable_copies(Inquiry& inquiry, Subject& copy) {
  if (copy.gpu == nullptr || copy.bytes < small_copy_bytes * copy.calls) return;
  const double pageable = real(copy.gpu->pageable_bytes);
  inquiry.claim(copy, copy.time * ratio(pageable, copy.bytes) / 2,
                {"It copies {pageable_bytes} of pageable memory, at {bytes_per_second}.",
                 "Pin the host's buffer (cudaHostRegister, hipHostRegister). Pinned copies are "
                 "often twice as fast, and can overlap kernels.",
                 {pageable, 1e9 * ratio(real(copy.gpu->timed_bytes), real(copy.times->total))}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
