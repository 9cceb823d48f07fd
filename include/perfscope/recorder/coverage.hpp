#ifndef PERFSCOPE_RECORDER_COVERAGE_HPP
#define PERFSCOPE_RECORDER_COVERAGE_HPP

#include <cstddef>
#include <perfscope/recorder/moments.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Moves both ends up to the next multiple of `grid`, a power of two. The new length counts the
/// grid points inside the interval, so on average it equals the old one.
PERFSCOPE_HOT Interval snap(Interval interval, Tick grid) noexcept {
  return {(interval.begin + grid - 1) & ~(grid - 1), (interval.end + grid - 1) & ~(grid - 1)};
}

/// When a region was open on one thread, in bounded memory: its calls, snapped to a grid that is
/// doubled whenever they no longer fit. All threads share the grid's points, so comparing their
/// coverages samples how far they ran side by side.
class Coverage {
 public:
  /// Calls must come in order of time.
  PERFSCOPE_HOT void add(Interval call) noexcept {
    while (!append(snap(call, grid_.own()))) coarsen();
  }

  /// False when calls within `span` would add nothing, as is usual once the grid has grown.
  [[nodiscard]] bool has_grid_point_in(Interval span) const noexcept {
    return snap(span, grid_.own()).length() != 0;
  }

  void clear() noexcept {
    size_.set(0);
    grid_.set(1);
  }

  // Any thread may call these.
  [[nodiscard]] Tick grid() const noexcept { return grid_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return size_.get(); }
  [[nodiscard]] Interval operator[](std::size_t i) const noexcept {
    return {runs_[i].begin.get(), runs_[i].end.get()};
  }

 private:
  static constexpr std::size_t capacity = 128;

  PERFSCOPE_HOT bool append(Interval run) noexcept {
    if (run.length() == 0) return true;
    const std::size_t size = size_.own();
    if (size > 0 && run.begin <= runs_[size - 1].end.own()) {
      if (run.end > runs_[size - 1].end.own()) runs_[size - 1].end.set(run.end);
      return true;
    }
    if (size == capacity) return false;
    runs_[size].begin.set(run.begin);
    runs_[size].end.set(run.end);
    size_.set(size + 1);
    return true;
  }

  PERFSCOPE_COLD void coarsen() noexcept {
    const Tick grid = grid_.own() * 2;
    const std::size_t size = size_.own();
    grid_.set(grid);
    size_.set(0);
    for (std::size_t i = 0; i < size; ++i) append(snap((*this)[i], grid));
  }

  struct Run {
    Shared<Tick> begin, end;
  };

  Shared<Tick> grid_{1};
  Shared<std::size_t> size_;
  Run runs_[capacity];
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
