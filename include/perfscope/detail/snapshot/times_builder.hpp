// Adds up the calls of one region, from any number of threads.

#ifndef PERFSCOPE_DETAIL_SNAPSHOT_TIMES_BUILDER_HPP
#define PERFSCOPE_DETAIL_SNAPSHOT_TIMES_BUILDER_HPP

#include <cstdint>
#include <optional>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/call_stats.hpp>
#include <perfscope/detail/record/log_reader.hpp>
#include <perfscope/detail/record/moments.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/times.hpp>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Adds up the logs of one region, from any number of threads, into its Times.
class TimesBuilder {
 public:
  /// Returns the log's total. An open call counts up to `now`.
  Tick add(const LogCopy& copy, Tick now) {
    const FinishedCalls& calls = copy.finished;
    Tick total = calls.sums.moments.total;
    if (calls.sums.moments.count > 0) {
      add_first(calls.first, true);
      finished_.sums.add(calls.sums);
      finished_.later.append(calls.later);
      finished_.busy.append(calls.busy);
      if (calls.grid > finished_.grid) finished_.grid = calls.grid;
    }
    if (copy.open_since) {
      const Interval call{*copy.open_since, now};
      add_first(call, false);
      open_.add(Moments::of(call.length()));
      finished_.busy.push_back(call);
      total += call.length();
    }
    open_watched_ += copy.in_watched_call ? 1 : 0;
    if (total > 0) ++busy_logs_;
    if (total > longest_log_) longest_log_ = total;
    return total;
  }

  /// Takes in only what `wall` needs, which then gives the time that any of them was open.
  void add_span(const TimesBuilder& other) {
    finished_.sums.moments.total += other.total();
    finished_.busy.append(other.finished_.busy);
    finished_.grid = std::max(finished_.grid, other.finished_.grid);
    longest_log_ = std::max(longest_log_, other.longest_log_);
    busy_logs_ += other.busy_logs_;
  }

  [[nodiscard]] std::uint64_t calls() const noexcept {
    return finished_.sums.moments.count + open_.count;
  }
  [[nodiscard]] std::uint64_t open_calls() const noexcept { return open_.count + open_watched_; }
  [[nodiscard]] Tick total() const noexcept { return finished_.sums.moments.total + open_.total; }
  [[nodiscard]] Tick first_begin() const noexcept { return finished_.first.begin; }

  [[nodiscard]] bool is_estimate() const noexcept { return finished_.sums.untimed > 0; }

  // Corrections of an estimate.
  void grow(Tick missing) noexcept { finished_.sums.moments.total += missing; }
  double recount(std::uint64_t calls) noexcept { return finished_.sums.recount(calls); }
  void shrink(double factor) noexcept {
    finished_.sums.scale(factor);
    longest_log_ = static_cast<Tick>(factor * to_double(longest_log_));
  }

  /// The time during which at least one call was open: the total, scaled by how far the busy
  /// intervals overlap. That is exact on a grid of 1, and for calls that never overlap.
  std::optional<double> wall() noexcept {
    if (busy_logs_ <= 1) return to_double(total());
    sort<&begins_earlier>(finished_.busy);
    Tick apart = 0;
    Tick together = 0;
    Tick reached = 0;
    for (const Interval& each : finished_.busy) {
      const Interval run = snap(each, finished_.grid);
      apart += run.length();
      together += Interval{run.begin > reached ? run.begin : reached, run.end}.length();
      if (run.end > reached) reached = run.end;
    }
    if (apart == 0) return std::nullopt;
    const double wall = to_double(total()) * (to_double(together) / to_double(apart));
    return wall > to_double(longest_log_) ? wall : to_double(longest_log_);
  }

  /// Everything but `self`.
  void fill(Times& times, TickRate in_nanoseconds) {
    if (calls() == 0) return;
    Moments all = finished_.sums.moments;
    all.add(open_);
    const auto count = static_cast<double>(all.count);
    const double mean = to_double(all.total) / count;
    const double variance = all.squares / count - mean * mean;

    times.calls = all.count;
    times.total = in_nanoseconds(all.total);
    times.first = in_nanoseconds(finished_.first.length());
    // An open call will last longer than it has so far, so it bounds only the maximum.
    times.min =
        in_nanoseconds(finished_.sums.moments.count > 0 ? finished_.sums.moments.min : all.min);
    times.max = in_nanoseconds(all.max);
    times.stddev = in_nanoseconds(variance > 0 ? __builtin_sqrt(variance) : 0.0);
    if (const std::optional<double> ticks = wall()) times.wall = in_nanoseconds(*ticks);
    if (is_estimate()) times.margin = in_nanoseconds(finished_.sums.margin());
    times.wall_is_estimate =
        times.wall && (times.margin || (finished_.grid > 1 && *times.wall != times.total));

    times.histogram = std::vector<Bin>(finished_.later.size());
    Bin* next = times.histogram.data();
    for (const TickBin& bin : finished_.later) *next++ = {in_nanoseconds(bin.duration), bin.calls};
    summarise_histogram(times);
  }

 private:
  static bool begins_earlier(const Interval& a, const Interval& b) noexcept {
    return a.begin < b.begin;
  }

  /// Each thread has a first call. Only the earliest is left out of the percentiles.
  void add_first(Interval call, bool finished) {
    if (calls() == 0 || call.begin < finished_.first.begin) {
      std::swap(call, finished_.first);
      std::swap(finished, first_is_finished_);
    }
    if (finished) finished_.later.push_back({call.length(), 1});
  }

  FinishedCalls finished_;  // Its `first` and `busy` take in the open calls too.
  Moments open_;
  std::uint32_t open_watched_ = 0;  // Counted among the finished.
  Tick longest_log_ = 0;
  std::uint32_t busy_logs_ = 0;
  bool first_is_finished_ = false;
};

/// How many threads ran a region, and the least and most time that any spent in it.
class ThreadTotals {
 public:
  /// One Thread can have several nodes in a region; they must come one after another.
  void add(const Thread& thread, const PastThreads* past, std::uint64_t calls, Tick time) noexcept {
    if (last_ != &thread) {
      close();
      ++alive;
    }
    last_ = &thread;
    const std::uint64_t ended = past != nullptr ? past->count.load() : 0;
    if (ended > 0) {
      if (ended > ended_) ended_ = ended;
      include(past->least.load());
      include(past->most.load());
      if (calls == past->calls.load()) return;
      time = Interval{past->time.load(), time}.length();
    }
    running_ = true;
    running_time_ += time;
  }

  /// Must follow the last `add`.
  void close() noexcept {
    if (running_) include(running_time_);
    count += ended_ + (running_ ? 1 : 0);
    ended_ = running_time_ = 0;
    running_ = false;
  }

  std::uint64_t count = 0;
  Tick least = ~Tick{0};
  Tick most = 0;
  std::uint32_t alive = 0;  // At once: a Thread is taken over only once its thread has ended.

 private:
  void include(Tick time) noexcept {
    if (time < least) least = time;
    if (time > most) most = time;
  }

  bool running_ = false;
  const Thread* last_ = nullptr;
  std::uint64_t ended_ = 0;
  Tick running_time_ = 0;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
