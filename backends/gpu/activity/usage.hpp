#ifndef PERFSCOPE_BACKENDS_GPU_ACTIVITY_USAGE_HPP
#define PERFSCOPE_BACKENDS_GPU_ACTIVITY_USAGE_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/annotate/name.hpp>
#include <perfscope/profile/profile.hpp>

#include "../events/pairs.hpp"
#include "busy_time.hpp"
#include "stats.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

namespace gpu {

/// What all the timed calls on one device add up to. Where scopes nest on a stream, each moment and
/// byte goes to the innermost.
class Usage {
 public:
  /// `span` is empty if the call's place in time could not be read. A sample comes after those
  /// inside it.
  void add(const EventPair& pair, std::int64_t duration, const std::optional<Span>& span) noexcept {
    const RegionType type = pair.stats->type;
    const bool is_transfer = type.kind == Kind::transfer;
    const InnerCalls& inner = pair.inner;
    const std::uint64_t bytes = pair.bytes > inner.bytes ? pair.bytes : inner.bytes;
    const std::int64_t own_time = pair.stride * (duration - inner.time);
    Activity& activity = activities_[is_transfer ? 1 + type.direction_code : 0];
    activity.is_transfer = is_transfer;
    activity.direction = type.direction();
    if (!pair.is_wrapper) activity.calls += pair.stride;
    activity.bytes += pair.stride * (bytes - inner.bytes);
    activity.time += Duration(own_time);

    lane_of(pair).unplaced += own_time;
    is_estimate_ = is_estimate_ || pair.stride > 1 || !span;
    if (span && inner.extent) {
      place(pair, {span->begin, inner.extent->begin});
      place(pair, {inner.extent->end, span->end});
    } else if (span) {
      place(pair, *span);
    }

    EventPair* const outer = pair.enclosing();
    if (outer == nullptr) return;
    outer->inner.time += pair.stride * duration;
    outer->inner.bytes += pair.stride * bytes;
    if (!span) return;
    std::optional<Span>& extent = outer->inner.extent;
    if (extent) place(*outer, {extent->end, span->begin});
    extent = Span{extent ? extent->begin : span->begin, span->end};
  }

  PERFSCOPE_OUT_OF_LINE void clear() noexcept {
    for (Activity& activity : activities_) activity = {};
    anything_.clear();
    kernels_.busy.clear();
    transfers_.busy.clear();
    kernels_.unplaced = transfers_.unplaced = 0;
    is_estimate_ = false;
  }

  [[nodiscard]] Span extent() const noexcept { return anything_.extent(); }

  PERFSCOPE_OUT_OF_LINE void describe(Device& device) const {
    for (Activity activity : activities_) {
      // Estimates for sampled calls can exceed the scope around them.
      if (activity.time.count() < 0) activity.time = {};
      if (activity.calls > 0 || activity.time.count() > 0) device.activity.push_back(activity);
    }
    // Calls with no place in time are taken to have run alone, as far as there was room.
    const std::int64_t span = extent().length();
    const auto within_span = [span](std::int64_t time) {
      return Duration(time < 0 ? 0 : time < span ? time : span);
    };
    device.span = Duration(span);
    device.busy = within_span(anything_.total() + kernels_.unplaced + transfers_.unplaced);
    device.busy_with_kernels = within_span(kernels_.busy.total() + kernels_.unplaced);
    device.busy_with_transfers = within_span(transfers_.busy.total() + transfers_.unplaced);
    device.busy_is_estimate = is_estimate_ || anything_.is_estimate() ||
                              kernels_.busy.is_estimate() || transfers_.busy.is_estimate();
  }

 private:
  struct Lane {
    BusyTime busy;
    std::int64_t unplaced = 0;  // The calls' time, less what `busy` was given.
  };

  Lane& lane_of(const EventPair& pair) noexcept {
    return pair.stats->type.kind == Kind::transfer ? transfers_ : kernels_;
  }

  void place(const EventPair& pair, Span span) noexcept {
    Lane& lane = lane_of(pair);
    lane.unplaced -= span.length();
    if (span.length() < 0) return;  // Rounding can make neighbours overlap.
    anything_.add(span);
    lane.busy.add(span);
  }

  Activity activities_[6];  // Kernels; transfers of unknown direction; the four directions.
  BusyTime anything_;
  Lane kernels_, transfers_;
  bool is_estimate_ = false;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
