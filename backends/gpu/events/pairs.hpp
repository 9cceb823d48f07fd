// Pairs of events: those that are open, those that wait to be read, and their place in time.

#ifndef PERFSCOPE_BACKENDS_GPU_EVENTS_PAIRS_HPP
#define PERFSCOPE_BACKENDS_GPU_EVENTS_PAIRS_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/clock.hpp>
#include <utility>

#include "../activity/busy_time.hpp"
#include "../activity/stats.hpp"
#include "../call.hpp"
#include "guard.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::gpu {

/// The two events around one call, and what is known of that call so far.
struct EventPair : ActivityRecord {
  enum class Use : std::uint8_t {
    call,
    floor,     ///< Nothing lies between its events.
    abandoned  ///< Only its start was recorded. HIP forbids recording that again until it is done.
  };

  [[nodiscard]] EventPair* enclosing() const noexcept {
    return outer != nullptr && outer->releases == outer_releases ? outer : nullptr;
  }

  // Created at first use.
  Event start = nullptr;
  Event stop = nullptr;
  EventPair* next = nullptr;

  Use use = Use::call;
  std::uint32_t context = 0;  // How many device resets came before it.
  std::uint32_t resets = 0;   // DeviceStats::resets when it was submitted.
  Queue queue = nullptr;      // Unlike `stream`, it is the same for all per-thread default streams.

  // A timed scope around it on the same stream. That pair may be reused before this is read.
  EventPair* outer = nullptr;
  std::uint64_t outer_releases = 0;
  std::uint64_t releases = 0;
};

/// Pairs in the order of their streams, so that a stream is polled only up to its first that is
/// not ready, and a long kernel holds up no other stream's.
class Pending {
 public:
  void push(const void* stream, EventPair& pair) noexcept {
    pair.stream = stream;
    std::size_t at = 0;
    while (at < size_ && lines_[at].stream != stream) ++at;
    pair.next = nullptr;
    if (at == size_ && size_ < max_lines) {
      lines_[size_++] = {stream, &pair, &pair};
    } else {
      Line& line = lines_[at < size_ ? at : pair.submitted % max_lines];
      line.last->next = &pair;
      line.last = &pair;
    }
  }

  /// Offers each line's pairs in turn to `take(pair)`, until it gives false.
  template <class Take>
  void drain(Take take) noexcept {
    for (std::size_t at = size_; at-- > 0;) {
      Line& line = lines_[at];
      while (line.first != nullptr) {
        EventPair* const next = line.first->next;
        if (!take(*line.first)) break;
        line.first = next;
      }
      if (line.first == nullptr) line = lines_[--size_];
    }
  }

  [[nodiscard]] std::size_t streams() const noexcept { return size_; }

  [[nodiscard]] bool has_any_from(Tick or_earlier) const noexcept {
    for (std::size_t at = 0; at < size_; ++at) {
      if (lines_[at].first->submitted <= or_earlier) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t max_lines = 64;  // Further streams share these.

  struct Line {
    const void* stream;
    EventPair* first;
    EventPair* last;
  };

  std::size_t size_ = 0;
  Line lines_[max_lines]{};
};

}  // namespace detail::gpu
namespace detail::gpu {

/// The pairs of a device's scopes that have not ended. They may end in any order.
class OpenPairs {
 public:
  void add(EventPair& pair) noexcept {
    pair.next = newest_;
    newest_ = &pair;
  }

  /// Returns the innermost that is still open around it, on its thread and stream, or null.
  EventPair* remove(const EventPair& pair) noexcept {
    EventPair** link = &newest_;
    while (*link != &pair) link = &(*link)->next;
    EventPair* older = *link = pair.next;
    while (older != nullptr &&
           (older->queue != pair.queue || older->stats->thread_number != pair.stats->thread_number))
      older = older->next;
    return older;
  }

  [[nodiscard]] bool empty() const noexcept { return newest_ == nullptr; }

 private:
  EventPair* newest_ = nullptr;
};

}  // namespace detail::gpu
namespace detail::gpu {

PERFSCOPE_ALWAYS_INLINE std::int64_t to_nanoseconds(float milliseconds) noexcept {
  const double nanoseconds = 1e6 * static_cast<double>(milliseconds);
  return static_cast<std::int64_t>(nanoseconds + (nanoseconds < 0 ? -0.5 : 0.5));
}

/// Places a device's pairs in time, by their distance from an anchor: the start of an earlier
/// one.
class TimeAxis {
 public:
  [[nodiscard]] bool has_anchor() const noexcept { return anchor_ != nullptr; }

  /// Makes the finished `pair` the anchor, at `position`.
  void anchor_at(EventPair& pair, std::int64_t position) noexcept {
    std::swap(anchor_, pair.start);
    position_ = position;
  }

  /// Where the finished `pair` started.
  std::optional<std::int64_t> place(RuntimeGuard& guard, EventPair& pair) noexcept {
    // A float that holds more than a second is coarser than the events are.
    constexpr float farthest_milliseconds = 1000;
    float milliseconds = 0;
    if (guard.call_relaxed(&Runtime::elapsed, anchor_, pair.start, milliseconds) != success)
      return std::nullopt;
    const std::int64_t position = position_ + to_nanoseconds(milliseconds);
    if (milliseconds > farthest_milliseconds) anchor_at(pair, position);
    return position;
  }

  /// The caller destroys it, unless a reset already has.
  Event give_up_anchor() noexcept { return std::exchange(anchor_, nullptr); }

 private:
  Event anchor_ = nullptr;
  std::int64_t position_ = 0;
};

}  // namespace detail::gpu
PERFSCOPE_END_PRIVATE

#endif
