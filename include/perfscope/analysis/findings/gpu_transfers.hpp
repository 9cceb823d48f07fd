// Rules on copies to, from and within a GPU.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_GPU_TRANSFERS_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_GPU_TRANSFERS_HPP

#include <perfscope/analysis/findings/engine.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

/// Below this size, a copy's latency outweighs its bytes.
inline constexpr double small_copy_bytes = 64e3;

/// Its share of the time of all copies, divided by the ranks on a device. 0 if it is not a copy.
inline double share_of_transfers(const RuleContext& context, const RegionFacts& copy) noexcept {
  if (copy.gpu == nullptr || copy.kind != Kind::transfer) return 0;
  double all = 0;
  for (const Device& device : context.profile.devices) {
    for (const Activity& each : device.activity) all += each.is_transfer ? as_double(each.time) : 0;
  }
  return ratio(as_double(copy.times->total), all) / context.device_ranks;
}

/// The device spends longer on copies alone than on kernels.
inline void transfers_dominate(RuleContext& context, RegionFacts& copy) {
  if (context.device == nullptr) return;
  const double kernels = as_double(context.device->busy_with_kernels);
  const double exposed = as_double(context.device->busy) - kernels;
  if (kernels <= 0 || exposed <= kernels) return;
  context.report(copy, exposed * share_of_transfers(context, copy),
                 {"It is the transfers: the device spends {transfers_alone_ns} on them alone, and "
                  "{kernels_ns} on kernels.",
                  "Keep data on the device between kernels, copy only what has changed, or use "
                  "narrower types. A faster kernel would gain little.",
                  {exposed, kernels}});
}

inline double bytes_per_ns(const RegionFacts& copy) noexcept {
  return ratio(as_double(copy.gpu->timed_bytes), as_double(copy.times->total));
}

/// Large copies from or to memory that is not pinned. Only the run's pinned copies can tell how
/// much faster those would be.
inline void pageable_copies(RuleContext& context, RegionFacts& copy) {
  if (copy.gpu == nullptr || copy.gpu->pageable_bytes == 0 ||
      copy.bytes < small_copy_bytes * copy.calls)
    return;
  double pinned_rate = 0;
  for (const RegionFacts& other : context.regions) {
    if (other.gpu != nullptr && other.gpu->pageable_bytes == 0 && other.gpu->pinned_bytes > 0 &&
        other.bytes >= copy.bytes / copy.calls * other.calls / 2)
      pinned_rate = std::max(pinned_rate, bytes_per_ns(other));
  }
  const double pageable = as_double(copy.gpu->pageable_bytes);
  const double saved_share = pinned_rate > 0 ? 1 - bytes_per_ns(copy) / pinned_rate : 1;
  context.report(copy, copy.time * ratio(pageable, copy.bytes) * saved_share,
                 {"It copies {pageable_bytes} of pageable memory, at {bytes_per_second}.",
                  "Pin the host's buffer (cudaHostRegister, hipHostRegister). Pinned copies are "
                  "often twice as fast, and can overlap kernels.",
                  {pageable, 1e9 * bytes_per_ns(copy)},
                  "",
                  pinned_rate > 0});
}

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

/// Copies whose content shows that they may not be needed.
inline void wasted_copies(RuleContext& context, RegionFacts& copy) {
  if (copy.region == nullptr || !copy.region->waste || !copy.region->waste->time) return;
  const Waste& waste = *copy.region->waste;
  const WasteWording* most = waste_wordings;
  for (const WasteWording& each : waste_wordings) {
    if (waste.*each.bytes > waste.*most->bytes) most = &each;
  }
  context.report(copy, copy.time * ratio(as_double(waste.bytes()), copy.bytes),
                 {most->evidence, most->advice, {as_double(waste.*most->bytes), copy.bytes}});
}

/// Many copies, each too small to repay its latency.
inline void small_copies(RuleContext& context, RegionFacts& copy) {
  constexpr double bytes_per_ns_in_bulk = 10;
  if (copy.gpu == nullptr || copy.kind != Kind::transfer || copy.calls < 100) return;
  if (copy.bytes <= 0 || copy.bytes >= small_copy_bytes * copy.calls) return;
  const double time = std::max(copy.time, copy.wall);
  context.report(copy, time - copy.bytes / context.ranks / bytes_per_ns_in_bulk,
                 {"It makes {copies} copies of {mean_bytes} on average, which take {time_ns}.",
                  "Pack them into a few large copies, since each has a fixed cost.",
                  {copy.calls, copy.bytes / copy.calls, time}});
}

/// Copies and kernels take turns, though each could hide the other.
inline void no_overlap(RuleContext& context, RegionFacts& copy) {
  if (context.device == nullptr) return;
  const double kernels = as_double(context.device->busy_with_kernels);
  const double transfers = as_double(context.device->busy_with_transfers);
  const double both = as_double(context.device->overlap());
  const double possible = std::min(kernels, transfers);
  if (both >= possible / 4) return;
  context.report(copy, (possible - both) * share_of_transfers(context, copy),
                 {"Kernels take {kernels_ns} and transfers {transfers_ns}, and they run at once "
                  "for {overlap_ns}.",
                  "Split the work into batches on two or more streams, with pinned memory.",
                  {kernels, transfers, both}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
