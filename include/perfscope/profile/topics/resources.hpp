// The heap, I/O and an idle GPU. A region has these as metrics, and the whole run as extras.
// Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_PROFILE_TOPICS_RESOURCES_HPP
#define PERFSCOPE_PROFILE_TOPICS_RESOURCES_HPP

#include <cstdint>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/profile.hpp>
#include <string_view>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// All but the last two take in the regions beneath.
struct HeapUse {
  static constexpr const char* topic = "heap";

  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;       ///< As asked for.
  std::uint64_t peak_bytes = 0;  ///< The most of those that were alive at once.
  std::uint64_t self_allocations = 0;
  std::uint64_t at_peak_bytes = 0;  ///< Its own that were alive at the process's peak.
};

/// With the regions beneath.
struct IoUse {
  static constexpr const char* topic = "io";

  std::uint64_t reads = 0, read_bytes = 0, writes = 0, written_bytes = 0;
  std::uint64_t time = 0;  ///< In nanoseconds, summed over threads.
};

/// Nanoseconds for which the busiest GPU had nothing to run.
struct GpuIdle {
  static constexpr const char* topic = "gpu_idle";

  std::uint64_t time = 0;    ///< While the host was in the region, or beneath it.
  std::uint64_t self = 0;    ///< While it was the innermost.
  std::uint64_t queued = 0;  ///< While its work had been launched, but had not started.
};

template <>
struct Fields<GpuIdle> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... idle) {
    visit("time_ns", idle.time..., By{Merge::sum});
    visit("self_ns", idle.self..., By{Merge::sum});
    visit("queued_ns", idle.queued..., By{Merge::sum});
  }
};

template <>
struct Fields<HeapUse> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... use) {
    visit("allocations", use.allocations..., By{Merge::sum});
    visit("bytes", use.bytes..., By{Merge::sum});
    visit("peak_bytes", use.peak_bytes..., By{Merge::max});
    visit("self_allocations", use.self_allocations..., By{Merge::sum});
    visit("at_peak_bytes", use.at_peak_bytes..., By{Merge::max});
  }
};

template <>
struct Fields<IoUse> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... use) {
    visit("reads", use.reads..., By{Merge::sum});
    visit("read_bytes", use.read_bytes..., By{Merge::sum});
    visit("writes", use.writes..., By{Merge::sum});
    visit("written_bytes", use.written_bytes..., By{Merge::sum});
    visit("time_ns", use.time..., By{Merge::sum});
  }
};

inline Unit unit_of_key(std::string_view key) noexcept {
  if (key.find("bytes") != std::string_view::npos) return Unit::bytes;
  return iends_with(key, "_ns") ? Unit::nanoseconds : Unit::count;
}

template <class Use>
void add_metrics(Region& region, const Use& use) {
  const auto add = [&region](const char* key, std::uint64_t value, By rule) {
    region.metrics.push_back({Use::topic, key, unit_of_key(key), rule.merge, value});
  };
  Fields<Use>::each(add, use);
}

/// Empty if the region has none of its metrics.
template <class Use>
std::optional<Use> use_of(const Region& region) {
  Use use;
  bool is_known = false;
  const auto read = [&](const char* key, std::uint64_t& value, By) {
    const std::optional<std::uint64_t> found = region.metric(Use::topic, key);
    is_known = is_known || found;
    value = found.value_or(0);
  };
  Fields<Use>::each(read, use);
  return is_known ? std::optional(use) : std::nullopt;
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
