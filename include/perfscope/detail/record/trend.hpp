// The time of the regions in the main loop, step by step, in bounded memory.
//
// Every so many steps, the loop's thread adds a mark: the total so far of each node in the loop.
// When there is no room for more, it drops every second mark and adds them half as often.

#ifndef PERFSCOPE_DETAIL_RECORD_TREND_HPP
#define PERFSCOPE_DETAIL_RECORD_TREND_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/log_reader.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <perfscope/detail/record/registry.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

struct IterationTrend {
  static constexpr std::size_t max_marks = 129;
  static constexpr std::uint32_t max_series_in_process = 1024;

  SingleWriter<TrendSeries*> all_series;

  // Only the loop's thread writes these and the totals of each series, under a sequence lock.
  SingleWriter<std::uint32_t> version;
  SingleWriter<std::uint64_t> epoch;
  SingleWriter<std::size_t> marks;
  SingleWriter<std::uint64_t> stride{1};
  std::uint64_t steps_left = 0;
};

struct TrendSeries {
  IterationTrend* loop = nullptr;
  const Node* node = nullptr;
  const Thread* thread = nullptr;
  TrendSeries* next = nullptr;
  SingleWriter<Tick> totals[IterationTrend::max_marks];
};

/// `thread` owns `node`.
inline void add_series(Thread& thread, Node& node, IterationTrend& loop) noexcept {
  SingleWriter<std::uint32_t>& all_series = thread.registry->all_series;
  NodeAnnex* const annex =
      all_series.load() < IterationTrend::max_series_in_process ? annex_of(node, thread) : nullptr;
  TrendSeries* const series = annex != nullptr ? create<TrendSeries>(thread.arena) : nullptr;
  if (series == nullptr) return;
  all_series.add(1);
  series->loop = &loop;
  series->node = &node;
  series->thread = &thread;
  do {
    series->next = loop.all_series.load();
  } while (!loop.all_series.compare_exchange(series->next, series));
  annex->series.store(series);
}

inline TrendSeries* series_of(const Node& node) noexcept {
  const NodeAnnex* const annex = node.annex.load();
  return annex != nullptr ? annex->series.load() : nullptr;
}

inline void add_mark(IterationTrend& loop, std::uint64_t epoch) noexcept {
  const SeqlockWriter writer(loop.version);
  if (loop.epoch.owner_read() != epoch) {
    loop.epoch.store(epoch);
    loop.marks.store(0);
    loop.stride.store(1);
  }
  const std::size_t mark = loop.marks.owner_read();
  const bool full = mark + 1 == IterationTrend::max_marks;
  for (TrendSeries* series = loop.all_series.load(); series != nullptr; series = series->next) {
    series->totals[mark].store(
        series->thread->epoch.load() == epoch ? finished_calls(series->node->calls).total : 0);
    for (std::size_t i = 1; full && 2 * i <= mark; ++i)
      series->totals[i].store(series->totals[2 * i].owner_read());
  }
  loop.marks.store((full ? mark / 2 : mark) + 1);
  if (full) loop.stride.store(2 * loop.stride.owner_read());
  loop.steps_left = loop.stride.owner_read();
}

/// At the begin of a step of `node`, the thread's current one, when its countdown has run out.
inline void pass_steps(Thread& thread, Node& node) noexcept {
  if (!node.iteration.owner_read() && series_of(node) == nullptr &&
      measurement_of(node) == nullptr) {
    if (auto* const loop = create<IterationTrend>(thread.arena)) add_series(thread, node, *loop);
  }
  node.iteration.store(true);
  node.steps_to_mark = UINT16_MAX;
  const TrendSeries* const series = series_of(node);
  // A nested loop gets no marks of its own: it is one of the outer loop's regions.
  if (series == nullptr || series_of(*node.parent) != nullptr) return;

  IterationTrend& loop = *series->loop;
  if (loop.steps_left == 0 || loop.epoch.owner_read() != thread.epoch.owner_read()) {
    const Timebase& timebase = thread.registry->timebase;
    const Tick start = timebase.now();
    add_mark(loop, thread.epoch.owner_read());
    delay_begin(node.calls, Interval{start, timebase.now()}.length());
  }
  if (loop.steps_left < UINT16_MAX)
    node.steps_to_mark = static_cast<std::uint16_t>(loop.steps_left);
  loop.steps_left -= node.steps_to_mark;
}

/// The trend of a region whose nodes all have `annexes`, if they are all in one loop.
inline void fill_trend(Region& region, const Array<const NodeAnnex*>& annexes, std::uint64_t epoch,
                       TickRate in_nanoseconds) {
  const TrendSeries* const first = annexes[0]->series.load();
  for (const NodeAnnex* each : annexes) {
    if (each->series.load() == nullptr || first == nullptr ||
        each->series.load()->loop != first->loop)
      return;
  }
  const IterationTrend& loop = *first->loop;
  for (int attempt = 0; attempt < 1000; ++attempt, sched_yield()) {
    const std::uint32_t version = loop.version.load();
    const std::size_t marks = loop.epoch.load() == epoch ? loop.marks.load() : 0;
    Trend trend{loop.stride.load(), std::vector<Duration>(marks > 0 ? marks - 1 : 0)};
    for (const NodeAnnex* each : annexes) {
      const SingleWriter<Tick>* const totals = each->series.load()->totals;
      for (std::size_t i = 1; i < marks; ++i)
        trend.points[i - 1] +=
            in_nanoseconds(Interval{totals[i - 1].load(), totals[i].load()}.length());
    }
    if (version % 2 != 0 || version != loop.version.load()) continue;
    if (marks > 2) region.trend = std::move(trend);
    return;
  }
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
