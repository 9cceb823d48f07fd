// Many copies, each too small to repay its latency.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_SMALL_COPIES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_SMALL_COPIES_HPP

#include <perfscope/analysis/findings/gpu_time.hpp>
#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void small_copies(Inquiry& inquiry, Subject& copy) {
  constexpr double bytes_per_ns_in_bulk = 10;
  if (copy.gpu == nullptr || copy.kind != Kind::transfer || copy.calls < 100) return;
  if (copy.bytes <= 0 || copy.bytes >= small_copy_bytes * copy.calls) return;
  const double time = greater(copy.time, copy.wall);
  inquiry.claim(copy, time - copy.bytes / inquiry.ranks / bytes_per_ns_in_bulk,
                {"It makes {copies} copies of {mean_bytes} on average, which take {time_ns}.",
                 "Pack them into a few large copies, since each has a fixed cost.",
                 {copy.calls, copy.bytes / copy.calls, time}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
