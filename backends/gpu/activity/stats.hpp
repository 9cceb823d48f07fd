// What is kept of one node's calls on one device. The device's mutex guards it.

#ifndef PERFSCOPE_BACKENDS_GPU_ACTIVITY_STATS_HPP
#define PERFSCOPE_BACKENDS_GPU_ACTIVITY_STATS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/annotate/name.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/record/call_stats.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/moments.hpp>
#include <perfscope/detail/record/thinning.hpp>
#include <perfscope/profile/profile.hpp>
#include <utility>

#include "../call.hpp"
#include "busy_time.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

namespace gpu {

class DeviceState;

/// Launches of one kernel with one geometry. Only the node's thread adds one to a record.
struct Configuration {
  [[nodiscard]] bool has(const Geometry& other) const noexcept {
    return geometry.blocks == other.blocks && geometry.kernel == other.kernel &&
           geometry.threads == other.threads && geometry.shared_bytes == other.shared_bytes;
  }

  Geometry geometry;
  const KernelFacts* kernel = nullptr;
  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;
  std::uint64_t nanoseconds = 0;
  Configuration* next = nullptr;
};

/// One call, kept for a timeline.
struct TracedActivity {
  Span span;
  std::uint32_t axis = 0;  // Spans on different axes of a device cannot be compared.
  bool nested = false;
  const void* stream = nullptr;
  Tick submitted = 0;
  Tick launched = 0;
  TracedActivity* older = nullptr;
};

/// Durations are in nanoseconds.
struct DeviceStats : Attachment {
  static constexpr std::size_t max_configurations = 32;

  /// `submitted` is by the host's clock. Streams finish in any order, so the first call may be
  /// read late.
  void add(Tick submitted, std::uint64_t duration, std::uint32_t stride, Arena& arena) noexcept {
    Interval call{submitted, submitted + duration};
    if (moments.count == 0 || submitted < first.begin) std::swap(call, first);
    if (moments.count > 0) later.add(call.length(), stride, arena);
    if (PERFSCOPE_UNLIKELY(stride > 1)) {
      const double deviation =
          moments.count > 0 ? to_double(duration) - to_double(moments.total / moments.count) : 0;
      variance = variance.value_or(0) + stride * (stride - 1.0) * deviation * deviation;
      moments.add(Extrapolation::of(Moments::of(duration), stride, 0).moments);
    }
    moments.add(Moments::of(duration));
  }

  PERFSCOPE_OUT_OF_LINE void clear() noexcept {
    ++resets;
    counts = {};
    moments = {};
    later.clear();
    variance.reset();
    in_children = unlisted_launches = 0;
    for (Configuration* each = configurations; each != nullptr; each = each->next) {
      each->calls = each->timed_calls = each->nanoseconds = 0;
    }
  }

  DeviceState* device = nullptr;
  RegionType type;
  std::uint32_t thread_number = 0;
  std::uint32_t resets = 0;

  GpuCalls counts;  // Its launches stay empty.
  Moments moments;
  std::optional<double> variance;  // Of the total, if calls were sampled.
  Interval first;
  std::uint64_t in_children = 0;  // Timed scopes inside it on the same stream.

  Configuration* configurations = nullptr;
  std::uint64_t unlisted_launches = 0;
  TracedActivity* traced = nullptr;
  std::uint64_t traced_count = 0;
  Histogram later;
};

}  // namespace gpu

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
