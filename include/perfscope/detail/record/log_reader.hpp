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

struct TickBin {
  Tick duration = 0;
  std::uint64_t calls = 0;
};

/// Any number of finished calls, in ticks.
struct Calls {
  /// Keeps the arrays' memory.
  void clear() noexcept {
    moments = {};
    later.clear();
    busy.clear();
    grid = 1;
    variance.reset();
  }

  Moments moments;
  std::optional<double> variance;  // Of the total, if that is an estimate.
  Interval first;
  Array<TickBin> later;  // The calls after the first.
  Array<Interval> busy;
  Tick grid = 1;  // The coarsest grid that any of `coverage` was snapped to.
};

struct LogCopy {
  [[nodiscard]] std::uint64_t calls() const noexcept {
    return finished.moments.count + (open_since ? 1 : 0);
  }

  void forget_finished() noexcept {
    finished.clear();
    logged.clear();
    kept = nullptr;
  }

  Calls finished;
  std::optional<Tick> open_since;
  bool in_untimed_call = false;
  std::uint64_t lost = 0;

  // The single calls that are still known.
  Array<Interval> logged;
  const KeptLog* kept = nullptr;
};

inline void copy_distribution(const CallStats& stats, Calls& calls) {
  stats.histogram.for_each([&](Tick duration, std::uint64_t count) {
    calls.later.push_back({duration, count});
  });
  calls.grid = stats.busy.grid();
  for (std::size_t i = 0; i < stats.busy.size(); ++i) {
    calls.busy.push_back(stats.busy[i]);
  }
}

/// A series' sums and its log, as they stood at one moment.
struct LogReader {
  /// False if the owner has changed them since `version`. They may then be off by a log's calls.
  bool read(const CallLog& call_log, std::uint32_t version) noexcept {
    const SingleWriter<Tick>* const log = call_log.log.load();
    const SingleWriter<Tick>* const cursor = call_log.cursor.load();
    const bool log_is_whole = version % 2 == 0 && call_log.version.load() == version;
    if (const CallStats* const stats = call_log.stats.load()) {
      moments = stats->moments();
      first = {stats->first_begin.load(), stats->first_end.load()};
      kept = stats->kept.load();
      stride = stats->thinning.stride.load();
      clock_read = stats->thinning.clock_read.load();
      variance = stats->thinning.variance.load();
      stood_for = stats->thinning.stood_for.load();
      skipped = stats->thinning.skipped.load() - call_log.skips_left.load();
    }
    size = log_is_whole ? static_cast<std::size_t>(cursor - log) : 0;
    for (std::size_t i = 0; i < size; ++i) ticks[i] = log[i].load();
    lost = call_log.lost.load();
    return log_is_whole && call_log.version.load() == version;
  }

  /// Takes the log's finished calls into the sums, and makes their count exact.
  void add_log() noexcept {
    Moments logged;
    for (std::size_t i = 0; i + 1 < size; i += 2)
      logged.add(Moments::of(Interval{ticks[i], ticks[i + 1]}.length()));
    const std::uint64_t calls = moments.count - stood_for + logged.count + skipped;
    const Extrapolation others = Extrapolation::of(logged, stride, clock_read);
    moments.add(logged);
    moments.add(others.moments);
    variance += others.variance;
    if (calls == moments.count || moments.count == 0) return;
    const double scale = static_cast<double>(calls) / static_cast<double>(moments.count);
    moments = {calls, static_cast<Tick>(scale * to_double(moments.total)), moments.min, moments.max,
               scale * moments.squares};
  }

  Moments moments;
  Interval first;
  const KeptLog* kept = nullptr;
  std::uint64_t lost = 0;

  std::uint32_t stride = 1;
  double clock_read = 0;
  double variance = 0;
  std::uint64_t stood_for = 0;
  std::uint64_t skipped = 0;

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
    if (waits_ == before_timing) deadline_ = monotonic_nanoseconds() + 1'000'000'000;
    return monotonic_nanoseconds() < deadline_;
  }

 private:
  std::int64_t waits_ = 0;
  Tick deadline_ = 0;
};

inline Moments finished_calls(const CallLog& call_log) noexcept {
  LogReader sums;
  for (SpinDeadline deadline; !sums.read(call_log, call_log.version.load()) && deadline.wait();) {
  }
  sums.add_log();
  return sums.moments;
}

inline void copy_sums(LogReader& sums, LogCopy& copy) {
  Calls& calls = copy.finished;
  calls.first = sums.first;
  for (std::size_t i = 0; i + 1 < sums.size; i += 2) {
    const Interval call{sums.ticks[i], sums.ticks[i + 1]};
    if (i == 0 && sums.moments.count == 0) {
      calls.first = call;
    } else {
      calls.later.push_back({call.length(), sums.stride});
    }
    calls.busy.push_back(call.stretched(sums.stride));
    copy.logged.push_back(call);
  }
  if (sums.size % 2 != 0) copy.open_since = sums.ticks[sums.size - 1];
  sums.add_log();
  calls.moments = sums.moments;
  if (sums.skipped > 0) calls.variance = sums.variance;
  copy.kept = sums.kept;
  copy.lost = sums.lost;
}

/// False only if the owner is stuck. The copy may then be off by a log's calls.
inline bool copy_log(const CallLog& call_log, LogCopy& copy) {
  // A hot region may be folded faster than its distribution can be copied. After some tries, settle
  // for a distribution that is a few batches older than the sums, which are always exact.
  constexpr int exact_attempts = 16;
  SpinDeadline deadline;
  for (std::int64_t attempt = 0;; ++attempt) {
    copy.forget_finished();
    copy.open_since.reset();
    std::uint32_t version = call_log.version.load();
    if (const CallStats* const stats = call_log.stats.load())
      copy_distribution(*stats, copy.finished);
    if (attempt >= exact_attempts) version = call_log.version.load();
    LogReader sums;
    const bool is_whole = sums.read(call_log, version);
    if (!is_whole && deadline.wait()) continue;
    copy_sums(sums, copy);
    return is_whole;
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
