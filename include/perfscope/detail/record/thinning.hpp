// Timing only some calls of a hot, short region, as PERFSCOPE_SAMPLING asks, and correcting for
// the rest.
//
// The calls are taken in blocks of `stride`. One call of each block is timed and stands for the
// others. Its place in the block is random, so that a period in the program cannot bias the result.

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
  /// Adds calls that each stand for `stride`. The others are shorter, since a timed call includes
  /// one `clock_read`.
  void add(const Moments& timed, std::uint32_t stride, double clock_read) noexcept {
    moments.add(timed);
    if (timed.count == 0 || stride == 1) return;
    const auto count = static_cast<double>(timed.count);
    const double mean = to_double(timed.total) / count;
    const double spread =
        timed.squares > count * mean * mean ? timed.squares - count * mean * mean : 0;
    const double shorter = mean > clock_read ? mean - clock_read : 0;
    const double others = stride - 1;
    Moments untimed;
    untimed.count = timed.count * (stride - 1);
    untimed.total = static_cast<Tick>(others * count * shorter);
    untimed.squares = others * (spread + count * shorter * shorter);
    moments.add(untimed);
    stood_for += untimed.count;
    variance += stride * others * spread;
    is_estimate = true;
  }

  /// The same for one call, whose error is judged by its distance from the mean so far.
  void add(Tick duration, std::uint32_t stride) noexcept {
    if (PERFSCOPE_UNLIKELY(stride > 1 && moments.count > 0)) {
      const double deviation = to_double(duration) - to_double(moments.total / moments.count);
      variance += stride * (stride - 1.0) * deviation * deviation;
    }
    add(Moments::of(duration), stride, 0);
  }

  void add(const Extrapolation& other) noexcept {
    moments.add(other.moments);
    stood_for += other.stood_for;
    variance += other.variance;
    is_estimate = is_estimate || other.is_estimate;
  }

  /// A timed call was far longer than the others. It stands for the untimed calls in the `gap`
  /// before it only as far as there was time for them: none if it is an outlier, and all if the
  /// region has become slower.
  void add_before_long_call(Tick duration, Tick gap, std::uint32_t stride) noexcept {
    if (gap < duration / 2) return;
    const Tick untimed = gap < (stride - 1) * duration ? gap : (stride - 1) * duration;
    grow(untimed);
    moments.squares += to_double(untimed) * to_double(duration);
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

  /// For an estimate that is known to be too small by at least this.
  void grow(Tick missing) noexcept {
    moments.total += missing;
    variance += to_double(missing) * to_double(missing) / 4;
  }

  /// For an estimate that is known to be too large.
  void shrink(double factor) noexcept {
    moments.total = static_cast<Tick>(factor * to_double(moments.total));
    moments.squares *= factor * factor;
  }

  /// Of the total, with a confidence of 95%.
  [[nodiscard]] double margin() const noexcept { return 1.96 * __builtin_sqrt(variance); }

  Moments moments;
  std::uint64_t stood_for = 0;  // How many of the calls in `moments` were not timed.
  double variance = 0;          // Of the total.
  bool is_estimate = false;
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
    rest_of_block_ = 0;
  }

  SingleWriter<std::uint32_t> stride{1};  // Of the calls in the log.
  SingleWriter<double> clock_read;
  SingleWriter<std::uint64_t> skipped;  // It includes those in CallLog::skips_left.
  Tick folded_until = 0;                // The end of the last call that left the log.

 private:
  std::uint32_t rest_of_block_ = 0;
  std::uint64_t blocks_ = 0;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
