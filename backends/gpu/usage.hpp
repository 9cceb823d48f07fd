#ifndef PERFSCOPE_BACKENDS_GPU_USAGE_HPP
#define PERFSCOPE_BACKENDS_GPU_USAGE_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/profile.hpp>
#include <perfscope/recorder/name.hpp>
#include <perfscope/support/macros.hpp>

#include "busy_time.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace gpu {

/// What all the timed calls on one device add up to.
class Usage {
 public:
  /// `span` is empty if the call's place in time could not be read.
  void add(Sort sort, std::uint64_t bytes, std::int64_t duration,
           const std::optional<Span>& span) noexcept {
    const bool is_transfer = sort.kind == Kind::transfer;
    Activity& activity = activities_[is_transfer ? 1 + sort.direction_code : 0];
    activity.is_transfer = is_transfer;
    activity.direction = sort.direction();
    ++activity.calls;
    activity.bytes += bytes;
    activity.time += Duration(duration);

    has_gaps_ = has_gaps_ || !span;
    if (!span) return;
    anything_.add(*span);
    (is_transfer ? transfers_ : kernels_).add(*span);
  }

  PERFSCOPE_COLD void clear() noexcept {
    for (Activity& activity : activities_) activity = {};
    anything_.clear();
    kernels_.clear();
    transfers_.clear();
    has_gaps_ = false;
  }

  [[nodiscard]] Span extent() const noexcept { return anything_.extent(); }

  PERFSCOPE_COLD void describe(Device& device) const {
    for (const Activity& activity : activities_) {
      if (activity.calls > 0) device.activity.push_back(activity);
    }
    device.span = Duration(extent().length());
    device.busy = Duration(anything_.total());
    device.busy_with_kernels = Duration(kernels_.total());
    device.busy_with_transfers = Duration(transfers_.total());
    device.busy_is_estimate =
        has_gaps_ || anything_.is_estimate() || kernels_.is_estimate() || transfers_.is_estimate();
  }

 private:
  Activity activities_[6];  // Kernels; transfers of unknown direction; the four directions.
  BusyTime anything_, kernels_, transfers_;
  bool has_gaps_ = false;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
