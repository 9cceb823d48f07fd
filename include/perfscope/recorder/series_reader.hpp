// Copies a Series from any thread while its owner goes on writing.
#ifndef PERFSCOPE_RECORDER_SERIES_READER_HPP
#define PERFSCOPE_RECORDER_SERIES_READER_HPP

#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/recorder/series.hpp>
#include <perfscope/recorder/tally.hpp>
#include <perfscope/support/array.hpp>
#include <perfscope/support/macros.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

struct TickBin {
  Tick duration = 0;
  std::uint64_t calls = 0;
};

/// Any number of finished calls, in ticks.
struct Calls {
  PERFSCOPE_COLD void add(Interval call) {
    if (moments.count == 0) {
      first = call;
    } else {
      later.push_back({call.length(), 1});
    }
    moments.add(Moments::of(call.length()));
    coverage.push_back(call);
  }

  /// Keeps the arrays' memory.
  void clear() noexcept {
    moments = {};
    later.clear();
    coverage.clear();
    grid = 1;
  }

  Moments moments;
  Interval first;
  Array<TickBin> later;  // The calls after the first.
  Array<Interval> coverage;
  Tick grid = 1;  // The coarsest grid that any of `coverage` was snapped to.
};

struct SeriesCopy {
  [[nodiscard]] std::uint64_t calls() const noexcept {
    return finished.moments.count + (open_since ? 1 : 0);
  }

  Calls finished;
  std::optional<Tick> open_since;
  std::uint64_t lost = 0;
};

PERFSCOPE_COLD void copy_distribution(const Tally& tally, Calls& calls) {
  tally.histogram.for_each([&](Tick duration, std::uint64_t count) {
    calls.later.push_back({duration, count});
  });
  calls.grid = tally.coverage.grid();
  for (std::size_t i = 0; i < tally.coverage.size(); ++i) {
    calls.coverage.push_back(tally.coverage[i]);
  }
}

/// Copies the sums and the log as they stood at one moment, or returns false.
PERFSCOPE_COLD bool copy_sums_and_log(const Series& series, std::uint32_t version,
                                      SeriesCopy& copy) {
  const Shared<Tick>* const log = series.log.get();
  const Shared<Tick>* const cursor = series.cursor.get();
  if (version % 2 != 0 || series.version.get() != version) return false;

  if (const Tally* const tally = series.tally.get()) {
    copy.finished.moments = tally->moments();
    copy.finished.first = {tally->first_begin.get(), tally->first_end.get()};
  }
  Tick ticks[Series::last_log_size];
  const auto size = static_cast<std::size_t>(cursor - log);
  for (std::size_t i = 0; i < size; ++i) ticks[i] = log[i].get();
  copy.lost = series.lost.get();
  if (series.version.get() != version) return false;

  for (std::size_t i = 0; i + 1 < size; i += 2) copy.finished.add({ticks[i], ticks[i + 1]});
  if (size % 2 != 0) copy.open_since = ticks[size - 1];
  return true;
}

/// False only if the owner is stuck in the middle of a change, as under a signal handler.
PERFSCOPE_COLD bool copy_series(const Series& series, SeriesCopy& copy) {
  // A hot region may be folded faster than its distribution can be copied. After some tries, settle
  // for a distribution that is a few batches older than the sums, which are always exact.
  constexpr int exact_attempts = 16;
  constexpr int attempts = 1'000'000;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    copy.finished.clear();
    copy.open_since.reset();
    std::uint32_t version = series.version.get();
    if (const Tally* const tally = series.tally.get()) copy_distribution(*tally, copy.finished);
    if (attempt >= exact_attempts) version = series.version.get();
    if (copy_sums_and_log(series, version, copy)) return true;
    sched_yield();
  }
  return false;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
