// Large copies from or to memory that is not pinned.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_PAGEABLE_COPIES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_PAGEABLE_COPIES_HPP

#include <perfscope/analysis/findings/inquiry.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::finding {

/// Below this size, a copy's latency outweighs its bytes.
inline constexpr double small_copy_bytes = 64e3;

PERFSCOPE_COLD void pageable_copies(Inquiry& inquiry, Subject& copy) {
  if (copy.gpu == nullptr || copy.bytes < small_copy_bytes * copy.calls) return;
  const double pageable = real(copy.gpu->pageable_bytes);
  const double rate = 1e9 * ratio(real(copy.gpu->timed_bytes), real(copy.times->total));
  inquiry.claim(&copy, copy.time * ratio(pageable, copy.bytes) / 2,
                {"It copies {pageable_bytes} of pageable memory, at {bytes_per_second}.",
                 "Pin the host's buffer, with cudaHostRegister or cudaMallocHost or HIP's like. "
                 "Pinned copies are often twice as fast, and can overlap kernels.",
                 {pageable, rate}});
}

}  // namespace detail::finding
PERFSCOPE_END_NAMESPACE

#endif
