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
  void add(Sort sort, std::uint32_t calls, std::uint64_t bytes, std::int64_t duration,
           const std::optional<Span>& span) noexcept {
    const bool is_transfer = sort.kind == Kind::transfer;
    Activity& activity = activities_[is_transfer ? 1 + sort.direction_code : 0];
    activity.is_transfer = is_transfer;
    activity.direction = sort.direction();
    activity.calls += calls;
    activity.bytes += calls * bytes;
    activity.time += Duration(calls * duration);

    (is_transfer ? unplaced_transfers_ : unplaced_kernels_) +=
        (span ? calls - 1 : calls) * duration;
    if (!span) return;
    anything_.add(*span);
    (is_transfer ? transfers_ : kernels_).add(*span);
  }

  PERFSCOPE_COLD void clear() noexcept {
    for (Activity& activity : activities_) activity = {};
    anything_.clear();
    kernels_.clear();
    transfers_.clear();
    unplaced_kernels_ = unplaced_transfers_ = 0;
  }

  [[nodiscard]] Span extent() const noexcept { return anything_.extent(); }

  PERFSCOPE_COLD void describe(Device& device) const {
    for (const Activity& activity : activities_) {
      if (activity.calls > 0) device.activity.push_back(activity);
    }
    // Calls with no place in time are taken to have run alone, as far as there was room.
    const std::int64_t span = extent().length();
    const auto within_span = [span](std::int64_t time) {
      return Duration(time < span ? time : span);
    };
    device.span = Duration(span);
    device.busy = within_span(anything_.total() + unplaced_kernels_ + unplaced_transfers_);
    device.busy_with_kernels = within_span(kernels_.total() + unplaced_kernels_);
    device.busy_with_transfers = within_span(transfers_.total() + unplaced_transfers_);
    device.busy_is_estimate = unplaced_kernels_ + unplaced_transfers_ > 0 ||
                              anything_.is_estimate() || kernels_.is_estimate() ||
                              transfers_.is_estimate();
  }

 private:
  Activity activities_[6];  // Kernels; transfers of unknown direction; the four directions.
  BusyTime anything_, kernels_, transfers_;
  std::int64_t unplaced_kernels_ = 0;
  std::int64_t unplaced_transfers_ = 0;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
