// The totals of thinned regions. A thread of perfscope's looks now and then at which regions each
// thread is in, and gives them the time since its last look. That costs the calls nothing, so it
// cannot distort them, and it meets a slow call or a burst in proportion to its length.

#ifndef PERFSCOPE_DETAIL_RECORD_WATCHER_HPP
#define PERFSCOPE_DETAIL_RECORD_WATCHER_HPP

#include <perfscope/detail/record/call_stats.hpp>
#include <perfscope/detail/record/registry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// The mean nanoseconds between looks. A longer run gets as small an error from rarer ones.
inline Tick watch_period(const Registry& registry) noexcept {
  const Interval run{registry.epoch_start.load(), registry.timebase.now()};
  const double period =
      to_double(run.length()) * registry.timebase.rate().nanoseconds_per_tick / 4000;
  return static_cast<Tick>(period < 2e5 ? 2e5 : period > 4e6 ? 4e6 : period);
}

inline void start_watching(const Thread& thread, WatchedTime& watched) noexcept {
  watched.since.store(thread.registry->timebase.now());
  watched.blind.store(2e-6 * to_double(watch_period(*thread.registry) * thread.long_call));
}

inline void look_at_threads(Registry& registry, Interval since_last) noexcept {
  for (const Thread& thread : registry.threads()) {
    // Only `current` changes from call to call, so one read gives a stack that the thread has had.
    for (const Node* node = thread.current.load(); node != nullptr; node = node->outer) {
      CallStats* const stats = node->calls.stats.load();
      if (stats != nullptr && stats->thinning.stride.load() > 1)
        stats->thinning.watched.add(since_last.length(), since_last.end);
    }
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
