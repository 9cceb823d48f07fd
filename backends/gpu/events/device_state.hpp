// One device's pool of events, from taking a pair to reading it.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_DEVICE_STATE_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_DEVICE_STATE_HPP

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/record/arena.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <utility>

#include "../activity/device.hpp"
#include "../activity/stats.hpp"
#include "guard.hpp"
#include "pairs.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// Times a device's calls with pairs of events. Hold `mutex` to use it. Nothing here waits for the
/// device.
class DeviceState : public DeviceActivity {
 public:
  static constexpr std::size_t max_pairs = 4096;
  static constexpr int unknown_index = -1;

  DeviceState(int number, const Timebase& timebase) noexcept
      : DeviceActivity(number), timebase_(timebase) {}

  /// False if it cannot be told whether the events still exist.
  bool check_for_reset(RuntimeGuard& guard) noexcept {
    const ResetDetector::State state = reset_detector_.look(guard);
    if (PERFSCOPE_UNLIKELY(state == ResetDetector::State::dead)) give_up(&GpuCalls::lost);
    return state != ResetDetector::State::unknown;
  }

  /// Gives `call` a pair of events, or the reason why not. The caller has checked for a reset.
  void take_pair(RuntimeGuard& guard, Call& call) noexcept {
    const Tick now = timebase_.now();
    call.untimed_because = &GpuCalls::failed;
    if (PERFSCOPE_UNLIKELY(!in_use_))
      guard.on_helper_thread([&](RuntimeGuard& own) { prepare(own, call.stream); });
    if (PERFSCOPE_UNLIKELY(!in_use_)) return;
    if (free_ == nullptr || now - last_harvest_ > ticks_between_harvests)
      guard.on_helper_thread([&](RuntimeGuard& own) { restock(own, now); });
    if (PERFSCOPE_UNLIKELY(free_ == nullptr)) {
      call.untimed_because = &GpuCalls::dropped;
    } else if ((call.pair = take_free(guard)) != nullptr) {
      call.pair->submitted = now;
      call.pair->queue = call.stream;
      call.pair->stats = call.stats;
      open_.add(*call.pair);
    }
  }

  [[nodiscard]] bool has_events_of(const EventPair& pair) const noexcept {
    return pair.context == context_;
  }

  /// Takes back a pair from `take_pair`. With no `stream`, none of its events was recorded.
  void hand_in(EventPair& pair, const void* const* stream) noexcept {
    pair.outer = open_.remove(pair);
    if (pair.outer != nullptr) {
      pair.outer_releases = pair.outer->releases;
      if (pair.outer->stats->type.kind == pair.stats->type.kind) pair.outer->is_wrapper = true;
    }
    if (stream != nullptr && has_events_of(pair)) {
      pending_.push(*stream, pair);
    } else {
      release(pair);
    }
  }

  /// Reads the pairs that are ready.
  void harvest(RuntimeGuard& guard) noexcept {
    pending_.drain([&](EventPair& pair) {
      float milliseconds = 0;
      Event stop = pair.use == EventPair::Use::abandoned ? pair.start : pair.stop;
      const Code code = guard.call_relaxed(&Runtime::elapsed, pair.start, stop, milliseconds);
      if (code == not_ready || code == unloading) return false;
      if (code == success && is_finite(milliseconds) && milliseconds >= 0) {
        count_timed(guard, pair, to_nanoseconds(milliseconds));
      } else {
        count_untimed(pair, &GpuCalls::invalid);
        // Its events may still be pending, so they are not recorded again.
        if (code != success) destroy_events(guard, pair);
      }
      release(pair);
      return true;
    });
  }

  [[nodiscard]] bool has_pending_from(Tick or_earlier) const noexcept {
    return pending_.has_any_from(or_earlier);
  }

  /// Forgets the events without calling the runtime, and counts what was pending under `cause`.
  PERFSCOPE_OUT_OF_LINE void give_up(Cause cause) noexcept {
    ++context_;
    pending_.drain([&](EventPair& pair) {
      count_untimed(pair, cause);
      release(pair);
      return true;
    });
    for (EventPair* each = free_; each != nullptr; each = each->next)
      each->start = each->stop = nullptr;
    axis_.give_up_anchor();
    in_use_ = false;
  }

  /// Leaves nothing in the runtime, unless other threads are timing work meanwhile. The caller
  /// removes the reset detector once it has let go of the mutex.
  [[nodiscard]] PERFSCOPE_OUT_OF_LINE ResetDetector release_events(RuntimeGuard& guard) noexcept {
    for (EventPair* each = free_; each != nullptr; each = each->next) destroy_events(guard, *each);
    if (!open_.empty() || pending_.streams() > 0) return {};
    if (Event anchor = axis_.give_up_anchor()) guard.call_relaxed(&Runtime::destroy_event, anchor);
    in_use_ = false;
    return std::exchange(reset_detector_, {});
  }

  /// True while it holds anything in the runtime.
  [[nodiscard]] bool in_use() const noexcept { return in_use_; }

  struct KnownKernel {
    const void* address;
    KernelFacts facts;
    KnownKernel* next;
  };

  KnownKernel* kernels = nullptr;

 private:
  // Under a millisecond on x86-64. It bounds what an unannounced reset can lose.
  static constexpr Tick ticks_between_harvests = Tick{1} << 21U;
  static constexpr std::size_t least_stock = 16;

  /// Runs `work` with this device current. A copy's stream may belong to another.
  template <class Work>
  bool as_current(RuntimeGuard& guard, Work work) noexcept {
    int current = 0;
    if (guard.call(&Runtime::current_device, current) != success) return false;
    if (current != index && guard.call(&Runtime::select_device, index) != success) return false;
    const bool done = work();
    if (current != index) guard.call(&Runtime::select_device, current);
    return done;
  }

  PERFSCOPE_OUT_OF_LINE void prepare(RuntimeGuard& guard, Queue stream) noexcept {
    DeviceFacts found{};
    if (!facts && guard.call_relaxed(&Runtime::describe_device, index, found) == success)
      facts = found;
    in_use_ = as_current(guard, [&] { return reset_detector_.place(guard), true; });
    for (int pairs = floor ? 0 : 4; in_use_ && pairs > 0; --pairs) time_empty_pair(guard, stream);
  }

  PERFSCOPE_OUT_OF_LINE void time_empty_pair(RuntimeGuard& guard, Queue stream) noexcept {
    stock(least_stock);
    EventPair* const pair = free_ != nullptr ? take_free(guard) : nullptr;
    if (pair == nullptr) return;
    if (guard.call(&Runtime::record, pair->start, stream) != success) return release(*pair);
    const bool stopped = guard.call(&Runtime::record, pair->stop, stream) == success;
    pair->use = stopped ? EventPair::Use::floor : EventPair::Use::abandoned;
    pair->submitted = timebase_.now();
    pending_.push(stream, *pair);
  }

  /// A harvest polls every busy stream once in vain. With more free pairs for more streams,
  /// harvests are rare enough to pay for that.
  PERFSCOPE_OUT_OF_LINE void restock(RuntimeGuard& guard, Tick now) noexcept {
    last_harvest_ = now;
    harvest(guard);
    stock(least_stock + pending_.streams());
  }

  void stock(std::size_t wanted) noexcept {
    for (; free_count_ < wanted && pairs_ < max_pairs; ++pairs_) {
      auto* const added = create<EventPair>(arena);
      if (added == nullptr) return;
      release(*added);
    }
  }

  /// Null if its events cannot be created.
  EventPair* take_free(RuntimeGuard& guard) noexcept {
    EventPair& pair = *free_;
    if (PERFSCOPE_UNLIKELY(pair.start == nullptr || pair.stop == nullptr) &&
        !create_events(guard, pair))
      return nullptr;
    free_ = pair.next;
    --free_count_;
    pair.context = context_;
    return &pair;
  }

  void release(EventPair& pair) noexcept {
    if (!has_events_of(pair)) pair.start = pair.stop = nullptr;
    ++pair.releases;
    pair.is_wrapper = false;
    pair.inner = {};
    pair.next = free_;
    free_ = &pair;
    ++free_count_;
  }

  PERFSCOPE_OUT_OF_LINE bool create_events(RuntimeGuard& guard, EventPair& pair) noexcept {
    bool created = false;
    guard.on_helper_thread([&](RuntimeGuard& own) {
      const auto create = [&own](Event& event) {
        return event != nullptr || own.call_relaxed(&Runtime::create_event, event) == success;
      };
      created = as_current(own, [&] { return create(pair.start) && create(pair.stop); });
    });
    return created;
  }

  PERFSCOPE_OUT_OF_LINE static void destroy_events(RuntimeGuard& guard, EventPair& pair) noexcept {
    if (pair.start != nullptr) guard.call_relaxed(&Runtime::destroy_event, pair.start);
    if (pair.stop != nullptr) guard.call_relaxed(&Runtime::destroy_event, pair.stop);
    pair.start = pair.stop = nullptr;
  }

  /// Counts a call as no longer pending. False if the pair timed no call, or one from before a
  /// reset.
  static bool settle(const EventPair& pair) noexcept {
    if (pair.use != EventPair::Use::call || pair.resets != pair.stats->resets) return false;
    pair.stats->counts.pending -= pair.stride;
    return true;
  }

  static void count_untimed(const EventPair& pair, Cause cause) noexcept {
    if (settle(pair)) pair.stats->counts.*cause += pair.stride;
  }

  void count_timed(RuntimeGuard& guard, EventPair& pair, std::int64_t duration) noexcept {
    if (pair.use == EventPair::Use::floor && (!floor || duration < *floor)) floor = duration;
    if (!settle(pair)) return;
    const std::optional<std::int64_t> start =
        axis_.has_anchor() ? axis_.place(guard, pair) : restart_axis(pair);
    pair.duration = duration;
    pair.span = start ? std::optional(Span{*start, *start + duration}) : std::nullopt;
    pair.axis = axes_;
    count(pair, pair.enclosing());
  }

  /// With no event to measure from, the host's clock says where `pair` lies.
  PERFSCOPE_OUT_OF_LINE std::int64_t restart_axis(EventPair& pair) noexcept {
    const std::int64_t by_host =
        timebase_.rate()(Interval{created_, pair.submitted}.length()).count();
    const std::int64_t position = by_host > usage.extent().end ? by_host : usage.extent().end;
    axis_.anchor_at(pair, position);
    ++axes_;
    return position;
  }

  const Timebase& timebase_;
  const Tick created_ = timebase_.now();
  Tick last_harvest_ = created_;
  bool in_use_ = false;
  std::uint32_t context_ = 0;
  ResetDetector reset_detector_;
  TimeAxis axis_;
  std::uint32_t axes_ = 0;

  EventPair* free_ = nullptr;
  std::size_t free_count_ = 0;
  std::size_t pairs_ = 0;
  OpenPairs open_;
  Pending pending_;
};

/// For the DeviceStats of a GPU scope.
inline DeviceState& device_of(const DeviceStats& stats) noexcept {
  return static_cast<DeviceState&>(*stats.device);
}

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
