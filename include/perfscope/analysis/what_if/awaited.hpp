// Device work that a profile has only as the host's time waiting for it, as under the Kokkos
// plugin.

#ifndef PERFSCOPE_ANALYSIS_WHAT_IF_AWAITED_HPP
#define PERFSCOPE_ANALYSIS_WHAT_IF_AWAITED_HPP

#include <perfscope/analysis/what_if/device.hpp>
#include <perfscope/profile/rates.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail::estimating {

struct Awaited {
  double kernels = 0;  // Fenced ones.
  double link = 0;
  double device_copies = 0;
  double anything = 0;           // In fences, and in copies that may also wait for earlier kernels.
  bool has_unseen_work = false;  // Some was launched, and never timed.
};

/// Null if the subject's own time is the host's work.
inline double Awaited::*part_of(const Subject& subject, bool has_unfenced_kernels) {
  // A fence inside a kernel or a copy is part of it.
  for (const Subject* each = &subject; each->region != nullptr; each = each->parent) {
    const Region& region = *each->region;
    if (is_fenced(region)) return &Awaited::kernels;
    if (region.kind != Kind::transfer || region.gpu || is_only_launched(region) ||
        region.direction.value_or(Direction::host_to_host) == Direction::host_to_host)
      continue;
    if (has_unfenced_kernels) return &Awaited::anything;
    return region.direction == Direction::device_to_device ? &Awaited::device_copies
                                                           : &Awaited::link;
  }
  return subject.kind == Kind::wait ? &Awaited::anything : nullptr;
}

inline Awaited awaited_time(const Inquiry& inquiry) {
  Awaited awaited;
  bool has_unfenced_kernels = false;
  for (const Region& region : inquiry.profile.regions) {
    if (is_only_launched(region)) awaited.has_unseen_work = true;
    if (region.kind == Kind::kernel && (region.gpu || is_only_launched(region)))
      has_unfenced_kernels = true;
  }
  for (const Subject& subject : inquiry.subjects) {
    if (const auto part = part_of(subject, has_unfenced_kernels)) awaited.*part += subject.own;
  }
  return awaited;
}

}  // namespace detail::estimating

PERFSCOPE_END_NAMESPACE

#endif
