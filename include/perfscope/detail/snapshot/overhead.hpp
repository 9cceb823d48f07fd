// What measuring has cost: the number of calls, times what one is measured to take.

#ifndef PERFSCOPE_DETAIL_SNAPSHOT_OVERHEAD_HPP
#define PERFSCOPE_DETAIL_SNAPSHOT_OVERHEAD_HPP

#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/log_reader.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// In ticks.
struct Overhead {
  double inside = 0;  // Part of the calls' own time.
  double around = 0;  // Part of their parent's.
};

/// Runs the hot path on a thread and node that belong to nothing.
PERFSCOPE_OUT_OF_LINE inline double cost_of_untimed_call(const Timebase& timebase) noexcept {
  constexpr int calls = 256;
  Thread thread;
  Node node;
  Node* bucket = &node;
  thread.nodes = {&bucket, 0};
  thread.current.store(node.outer = &thread.root);
  node.mode.store(TimingMode::sampled);
  node.calls.skips_left.store(~std::uint32_t{0});
  Tick least = ~Tick{0};
  for (int attempt = 0; attempt < 3; ++attempt) {
    const Tick start = timebase.now();
    for (int i = 0; i < calls; ++i) {
      __asm__ volatile("" : : "r"(&thread) : "memory");
      if (Node* const open = begin_call(thread, find_child(thread, ConstantName{}))) {
        __asm__ volatile("" : : : "memory");
        end_call(thread, *open);
      }
    }
    const Tick spent = timebase.now() - start;
    if (spent < least) least = spent;
  }
  return to_double(least) / calls;
}

class ScopeCosts {
 public:
  explicit ScopeCosts(const Timebase& timebase) noexcept
      : clock_read(timebase.cost_of_reading()), timebase_(timebase) {}

  /// About half of what a scope does lies between its two readings of the clock.
  Overhead of(const Node& node, const LogCopy& copy) noexcept {
    const double untimed = to_double(copy.finished.sums.untimed);
    const double timed = to_double(copy.calls()) - untimed;
    if (untimed > 0 && untimed_call < 0) untimed_call = cost_of_untimed_call(timebase_);
    const double half = timed * clock_read + untimed * untimed_call / 2;
    const NodeAnnex* const annex = node.annex.load();
    return {half, half + (annex != nullptr ? timed * annex->observers_cost.load() : 0)};
  }

  const double clock_read;
  double untimed_call = -1;  // Until it is needed.

 private:
  const Timebase& timebase_;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
