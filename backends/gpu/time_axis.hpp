#ifndef PERFSCOPE_BACKENDS_GPU_TIME_AXIS_HPP
#define PERFSCOPE_BACKENDS_GPU_TIME_AXIS_HPP

#include <cstdint>
#include <optional>
#include <perfscope/support/macros.hpp>
#include <utility>

#include "access.hpp"
#include "samples.hpp"

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace gpu {

PERFSCOPE_HOT std::int64_t to_nanoseconds(float milliseconds) noexcept {
  const double nanoseconds = 1e6 * static_cast<double>(milliseconds);
  return static_cast<std::int64_t>(nanoseconds + (nanoseconds < 0 ? -0.5 : 0.5));
}

/// Places a device's samples in time, by their distance from an anchor: the start of an earlier
/// one.
class TimeAxis {
 public:
  [[nodiscard]] bool has_anchor() const noexcept { return anchor_ != nullptr; }

  /// Makes the finished `sample` the anchor, at `position`.
  void anchor_at(Sample& sample, std::int64_t position) noexcept {
    std::swap(anchor_, sample.start);
    position_ = position;
  }

  /// Where the finished `sample` started.
  std::optional<std::int64_t> place(Access& access, Sample& sample) noexcept {
    // A float that holds more than a second is coarser than the events are.
    constexpr float farthest_milliseconds = 1000;
    float milliseconds = 0;
    if (access.call_relaxed(&Runtime::elapsed, anchor_, sample.start, milliseconds) != success)
      return std::nullopt;
    const std::int64_t position = position_ + to_nanoseconds(milliseconds);
    if (milliseconds > farthest_milliseconds) anchor_at(sample, position);
    return position;
  }

  /// The caller destroys it, unless a reset already has.
  Event give_up_anchor() noexcept { return std::exchange(anchor_, nullptr); }

 private:
  Event anchor_ = nullptr;
  std::int64_t position_ = 0;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
