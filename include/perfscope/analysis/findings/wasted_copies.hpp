// Copies whose content shows that they may not be needed.

#ifndef PERFSCOPE_ANALYSIS_FINDINGS_WASTED_COPIES_HPP
#define PERFSCOPE_ANALYSIS_FINDINGS_WASTED_COPIES_HPP

#include <perfscope/analysis/findings/inquiry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail::finding {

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

inline void wasted_copies(Inquiry& inquiry, Subject& copy) {
  if (copy.region == nullptr || !copy.region->waste || !copy.region->waste->time) return;
  const Waste& waste = *copy.region->waste;
  const WasteWording* most = waste_wordings;
  for (const WasteWording& each : waste_wordings) {
    if (waste.*each.bytes > waste.*most->bytes) most = &each;
  }
  inquiry.claim(copy, copy.time * ratio(real(waste.bytes()), copy.bytes),
                {most->evidence, most->advice, {real(waste.*most->bytes), copy.bytes}});
}

}  // namespace detail::finding
PERFSCOPE_END_COLD

#endif
