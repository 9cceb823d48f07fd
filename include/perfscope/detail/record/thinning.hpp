// Timing only some calls of a hot, short region, as PERFSCOPE_SAMPLING asks.
//
// The calls are taken in blocks of `stride`, and one call of each block is timed. Its place in the
// block is random, so that a period in the program cannot bias the percentiles. The region's total
// does not come from those calls, which timing distorts, but from the watcher: see watcher.hpp.

#ifndef PERFSCOPE_DETAIL_RECORD_THINNING_HPP
#define PERFSCOPE_DETAIL_RECORD_THINNING_HPP

#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/record/moments.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// The sums of a region's calls, with estimates for those that were not timed.
struct Extrapolation {
  /// Adds a call that stands for `stride`, as on a GPU, where nothing can be watched. Its error is
  /// judged by its distance from the mean so far.
  void add(Tick duration, std::uint32_t stride) noexcept {
    if (PERFSCOPE_UNLIKELY(stride > 1 && moments.count > 0)) {
      const double deviation = to_double(duration) - to_double(moments.total / moments.count);
      variance += stride * (stride - 1.0) * deviation * deviation;
    }
    moments.add(Moments::of(duration, stride));
    untimed += stride - 1;
  }

  void add(const Extrapolation& other) noexcept {
    moments.add(other.moments);
    untimed += other.untimed;
    variance += other.variance;
  }

  void scale(double factor) noexcept {
    moments.total = static_cast<Tick>(factor * to_double(moments.total));
    moments.squares *= factor * factor;
  }

  /// Timed calls stand for whole blocks, and the last block is not whole. This scales the sums to
  /// the true number of `calls`, and returns the factor.
  double recount(std::uint64_t calls) noexcept {
    if (calls == moments.count || moments.count == 0) return 1;
    const double factor = static_cast<double>(calls) / static_cast<double>(moments.count);
    moments.count = calls;
    moments.total = static_cast<Tick>(factor * to_double(moments.total));
    moments.squares *= factor;
    return factor;
  }

  /// Of the total, with a confidence of 95%.
  [[nodiscard]] double margin() const noexcept { return 1.96 * __builtin_sqrt(variance); }

  Moments moments;
  std::uint64_t untimed = 0;  // How many of the calls in `moments` were not timed.
  double variance = 0;        // Of the total.
};

/// What is kept of the timed calls of a thinned region: their extremes, and how all calls scatter
/// around their mean. The total is the watcher's.
inline Moments without_total(Moments timed, std::uint32_t stride) noexcept {
  if (timed.count == 0) return timed;
  const double total = to_double(timed.total);
  timed.squares = stride * (timed.squares - total * total / static_cast<double>(timed.count));
  timed.total = 0;
  return timed;
}

/// The time that the watcher has seen a node open while its calls were thinned.
struct WatchedTime {
  /// `gap` is the time since the watcher's last look.
  void add(Tick gap, Tick now) noexcept {
    total.add(gap);
    squares.store(squares.load() + to_double(gap) * to_double(gap));
    last_seen.store(now);
  }

  /// Each look is a draw that finds the node open or not.
  [[nodiscard]] double variance() const noexcept {
    const double span = to_double(Interval{since.load(), last_seen.load()}.length());
    const double open_share = span > to_double(total.load()) ? to_double(total.load()) / span : 1;
    return squares.load() * (1 - open_share) + blind.load() * blind.load();
  }

  SingleWriter<Tick> total, since, last_seen;
  SingleWriter<double> squares;
  SingleWriter<double> blind;  // How much time could pass unseen.
};

/// Chooses which calls of one node are timed.
struct Thinning {
  static constexpr std::uint32_t longest_stride = 64;
  static constexpr std::uint64_t calls_before = 4096;

  /// The stride at which timing takes about half a percent, for calls that come every `period`.
  static std::uint32_t stride_for(double cost, double period) noexcept {
    std::uint32_t result = 1;
    while (result < longest_stride && 2 * result * period <= 200 * cost) result *= 2;
    return result;
  }

  /// At a timed call: how many to skip before the next.
  std::uint32_t plan_skips() noexcept {
    const auto before = static_cast<std::uint32_t>(mix(++blocks_, 1)) & (stride.owner_read() - 1);
    const std::uint32_t skips = rest_of_block_ + before;
    rest_of_block_ = stride.owner_read() - 1 - before;
    skipped.store(skipped.owner_read() + skips);
    return skips;
  }

  void clear() noexcept {
    stride.store(1);
    skipped.store(0);
    timed.store(0);
    watched.total.store(0);
    watched.squares.store(0);
    rest_of_block_ = 0;
  }

  SingleWriter<std::uint32_t> stride{1};  // Of the calls in the log.
  SingleWriter<std::uint64_t> skipped;    // It includes those in CallLog::skips_left.
  SingleWriter<std::uint64_t>
      timed;  // The calls among those that were timed, and have left the log.
  WatchedTime watched;

 private:
  std::uint32_t rest_of_block_ = 0;
  std::uint64_t blocks_ = 0;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
