// The device spends longer on copies alone than on kernels.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_GPU_TRANSFERS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_GPU_TRANSFERS_HPP

#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/analysis/findings/gpu_kernels.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

inline void transfers_dominate(RuleContext& context, RegionFacts& copy) {
  if (context.device == nullptr) return;
  const double kernels = real(context.device->busy_with_kernels);
  const double exposed = real(context.device->busy) - kernels;
  if (kernels <= 0 || exposed <= kernels) return;
  context.claim(copy, exposed * share_of_transfers(context, copy),
                {"It is the transfers: the device spends {transfers_alone_ns} on them alone, and "
                 "{kernels_ns} on kernels.",
                 "Keep data on the device between kernels, copy only what has changed, or use "
                 "narrower types. A faster kernel would gain little.",
                 {exposed, kernels}});
}

// Large copies from or to memory that is not pinned.

inline void pageable_copies(RuleContext& context, RegionFacts& copy) {
  if (copy.gpu == nullptr || copy.bytes < small_copy_bytes * copy.calls) return;
  const double pageable = real(copy.gpu->pageable_bytes);
  context.claim(copy, copy.time * ratio(pageable, copy.bytes) / 2,
                {"It copies {pageable_bytes} of pageable memory, at {bytes_per_second}.",
                 "Pin the host's buffer (cudaHostRegister, hipHostRegister). Pinned copies are "
                 "often twice as fast, and can overlap kernels.",
                 {pageable, 1e9 * ratio(real(copy.gpu->timed_bytes), real(copy.times->total))}});
}

// Copies whose content shows that they may not be needed.

struct WasteWording {
  Waste::Cause bytes;
  const char* evidence;
  const char* advice;
};

inline constexpr WasteWording waste_wordings[] = {
    {&Waste::resent_bytes,
     "{resent_bytes} of its {bytes} were the same as at the last copy to or from their target.",
     "Unless a kernel changes the target in between, send the data once. If one does, keep a "
     "spare on the device and restore from that."},
    {&Waste::duplicate_bytes, "{duplicate_bytes} of its {bytes} had been sent to another place.",
     "Unless a kernel changes the first copy in between, share it, or copy it on the device."},
    {&Waste::returned_bytes, "{returned_bytes} of its {bytes} came back just as they were sent.",
     "If the host still has the data, and no input makes a kernel change it, drop the copy."},
    {&Waste::constant_bytes, "{constant_bytes} of its {bytes} were one byte, repeated.",
     "Fill the target in place, with cudaMemsetAsync, hipMemsetAsync or a deep_copy of a scalar."},
};

inline void wasted_copies(RuleContext& context, RegionFacts& copy) {
  if (copy.region == nullptr || !copy.region->waste || !copy.region->waste->time) return;
  const Waste& waste = *copy.region->waste;
  const WasteWording* most = waste_wordings;
  for (const WasteWording& each : waste_wordings) {
    if (waste.*each.bytes > waste.*most->bytes) most = &each;
  }
  context.claim(copy, copy.time * ratio(real(waste.bytes()), copy.bytes),
                {most->evidence, most->advice, {real(waste.*most->bytes), copy.bytes}});
}

// Many copies, each too small to repay its latency.

inline void small_copies(RuleContext& context, RegionFacts& copy) {
  constexpr double bytes_per_ns_in_bulk = 10;
  if (copy.gpu == nullptr || copy.kind != Kind::transfer || copy.calls < 100) return;
  if (copy.bytes <= 0 || copy.bytes >= small_copy_bytes * copy.calls) return;
  const double time = greater(copy.time, copy.wall);
  context.claim(copy, time - copy.bytes / context.ranks / bytes_per_ns_in_bulk,
                {"It makes {copies} copies of {mean_bytes} on average, which take {time_ns}.",
                 "Pack them into a few large copies, since each has a fixed cost.",
                 {copy.calls, copy.bytes / copy.calls, time}});
}

// Copies and kernels take turns, though each could hide the other.

inline void no_overlap(RuleContext& context, RegionFacts& copy) {
  if (context.device == nullptr) return;
  const double kernels = real(context.device->busy_with_kernels);
  const double transfers = real(context.device->busy_with_transfers);
  const double both = greater(0, kernels + transfers - real(context.device->busy));
  const double possible = lesser(kernels, transfers);
  if (both >= possible / 4) return;
  context.claim(copy, (possible - both) * share_of_transfers(context, copy),
                {"Kernels take {kernels_ns} and transfers {transfers_ns}, and they run at once "
                 "for {overlap_ns}.",
                 "Split the work into batches on two or more streams, with pinned memory.",
                 {kernels, transfers, both}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
