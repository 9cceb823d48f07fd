// Copies a CallLog from any thread while its owner goes on writing.

#ifndef PERFSCOPE_DETAIL_RECORD_LOG_READER_HPP
#define PERFSCOPE_DETAIL_RECORD_LOG_READER_HPP

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/record/call_stats.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// A log's sums and its newest ticks, as they stood at one moment.
struct LogReader {
  /// False if the owner has changed them since `version`. They may then be off by a log's calls.
  bool read(const CallLog& call_log, std::uint32_t version) noexcept {
    const SingleWriter<Tick>* const log = call_log.log.load();
    const SingleWriter<Tick>* const cursor = call_log.cursor.load();
    const bool log_is_whole = version % 2 == 0 && call_log.version.load() == version;
    if (const CallStats* const stats = call_log.stats.load()) {
      folded = stats->sums();
      first = {stats->first_begin.load(), stats->first_end.load()};
      kept = stats->kept.load();
      stride = stats->thinning.stride.load();
      thinned = stats->thinning.timed.load();
      watched = &stats->thinning.watched;
      skipped = stats->thinning.skipped.load() - call_log.skips_left.load();
    }
    size = log_is_whole ? static_cast<std::size_t>(cursor - log) : 0;
    for (std::size_t i = 0; i < size; ++i) ticks[i] = log[i].load();
    lost = call_log.lost.load();
    return log_is_whole && call_log.version.load() == version;
  }

  /// Of all finished calls, with an exact count. A thinned call that is open is among them, since
  /// the watcher has its time so far.
  [[nodiscard]] Extrapolation sums() const noexcept {
    Moments logged;
    for (std::size_t i = 0; i + 1 < size; i += 2)
      logged.add(Moments::of(Interval{ticks[i], ticks[i + 1]}.length()));
    Extrapolation all{folded, skipped};
    if (stride > 1) {
      logged = without_total(logged, stride);
      logged.count += size % 2;
    }
    all.moments.add(logged);
    const std::uint64_t watched_calls = skipped + thinned + (stride > 1 ? logged.count : 0);
    if (watched_calls == 0) return all;
    const Tick total = watched->total.load();
    all.moments.count += skipped;
    all.moments.total += total;
    all.moments.squares += to_double(total) * to_double(total) / static_cast<double>(watched_calls);
    all.variance = watched->variance();
    return all;
  }

  Moments folded;
  Interval first;
  const KeptLog* kept = nullptr;
  std::uint64_t lost = 0;
  std::uint32_t stride = 1;
  const WatchedTime* watched = nullptr;
  std::uint64_t skipped = 0;
  std::uint64_t thinned = 0;  // The folded calls that were timed while others were skipped.
  std::size_t size = 0;
  Tick ticks[CallLog::last_log_size];
};

/// How long a reader waits: the owner can be stuck in mid-change, as under a signal handler.
class SpinDeadline {
 public:
  /// Lets the owner run. False once that has been of no use for a second.
  bool wait() noexcept {
    constexpr int before_timing = 64;
    sched_yield();
    if (++waits_ < before_timing) return true;
    if (waits_ == before_timing) start_ = monotonic_nanoseconds();
    return monotonic_nanoseconds() - start_ < (is_hurried.load() ? 20'000'000 : 1'000'000'000);
  }

  static inline SingleWriter<bool> is_hurried;  // The process is dying.

 private:
  std::int64_t waits_ = 0;
  Tick start_ = 0;
};

inline Moments finished_calls(const CallLog& call_log) noexcept {
  LogReader reader;
  for (SpinDeadline deadline; !reader.read(call_log, call_log.version.load()) && deadline.wait();) {
  }
  return reader.sums().moments;
}

struct TickBin {
  Tick duration = 0;
  std::uint64_t calls = 0;
};

/// Any number of finished calls, in ticks.
struct FinishedCalls {
  void add_histogram(const Histogram& histogram) {
    histogram.for_each([this](Tick duration, std::uint64_t calls) {
      later.push_back({duration, calls});
    });
  }

  Extrapolation sums;
  Interval first;
  Array<TickBin> later;  // The calls after the first.
  Tick alone = 0;  // The time of the calls that are not in `busy`, since none overlapped them.
  Array<Interval> busy;
  Tick grid = 1;  // The coarsest grid that any of `busy` was snapped to.
};

struct LogCopy {
  /// False only if the owner is stuck. The copy may then be off by a log's calls.
  /// The calling thread cannot finish an update meanwhile, so nothing waits if it `is_own`.
  bool read(const CallLog& call_log, bool is_own = false) {
    // A hot region may be folded faster than its histogram can be copied. After some tries, settle
    // for one that is a few logs older than the sums, which are always exact.
    constexpr int exact_attempts = 16;
    SpinDeadline deadline;
    for (std::int64_t attempt = 0;; ++attempt) {
      forget_finished();
      std::uint32_t version = call_log.version.load();
      if (const CallStats* const stats = call_log.stats.load()) {
        finished.add_histogram(stats->histogram);
        finished.alone = stats->alone.load();
        if (const BusyIntervals* const busy = stats->busy.load()) {
          finished.grid = busy->grid();
          for (std::size_t i = 0; i < busy->size(); ++i) finished.busy.push_back((*busy)[i]);
        }
      }
      if (attempt >= exact_attempts) version = call_log.version.load();
      LogReader reader;
      const bool is_whole = reader.read(call_log, version);
      if (!is_whole && !is_own && deadline.wait()) continue;
      take_ticks(reader);
      return is_whole;
    }
  }

  [[nodiscard]] std::uint64_t calls() const noexcept {
    return finished.sums.moments.count + (open_since ? 1 : 0);
  }

  void end_open_call(Tick end) {
    const Interval call{*open_since, end};
    open_since.reset();
    add_call(call, finished.sums.moments.count == 0, 1);
    finished.sums.moments.add(Moments::of(call.length()));
  }

  /// Keeps the arrays' memory.
  void forget_finished() noexcept {
    finished.sums = {};
    finished.later.clear();
    finished.busy.clear();
    finished.grid = 1;
    finished.alone = 0;
    in_watched_call = false;
    logged.clear();
    kept = nullptr;
  }

  FinishedCalls finished;
  std::optional<Tick> open_since;
  bool in_watched_call = false;
  Tick last_begin = 0;  // Of a timed call.
  std::uint64_t lost = 0;

  // The single calls that are still known.
  Array<Interval> logged;
  const KeptLog* kept = nullptr;

 private:
  void add_call(Interval call, bool is_first, std::uint32_t stride) {
    if (is_first) finished.first = call;
    if (!is_first) finished.later.push_back({call.length(), stride});
    finished.busy.push_back(call.stretched(stride));
    logged.push_back(call);
  }

  void take_ticks(const LogReader& reader) {
    finished.sums = reader.sums();
    finished.first = reader.first;
    for (std::size_t i = 0; i + 1 < reader.size; i += 2) {
      add_call({reader.ticks[i], reader.ticks[i + 1]}, i == 0 && reader.folded.count == 0,
               reader.stride);
    }
    open_since.reset();
    in_watched_call = reader.size % 2 != 0 && reader.stride > 1;
    if (reader.size % 2 != 0 && !in_watched_call) open_since = reader.ticks[reader.size - 1];
    last_begin = reader.size > 0 ? reader.ticks[(reader.size - 1) / 2 * 2] : 0;
    kept = reader.kept;
    lost = reader.lost;
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
