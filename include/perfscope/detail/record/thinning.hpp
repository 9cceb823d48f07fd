// Timing only some calls of a hot, short region.
//
// Its calls are taken in blocks of `stride`, and one of each block, at a random place, is timed and
// stands for the others. No period in the program can fool that.

#ifndef PERFSCOPE_DETAIL_RECORD_THINNING_HPP
#define PERFSCOPE_DETAIL_RECORD_THINNING_HPP

#include <cstdint>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/record/moments.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// What some timed calls say of those that they stand for.
struct Extrapolation {
  /// A call that is not timed is shorter, by the `clock_read` that a timed one holds.
  static Extrapolation of(const Moments& timed, std::uint32_t stride, double clock_read) noexcept {
    if (timed.count == 0 || stride == 1) return {};
    const auto count = static_cast<double>(timed.count);
    const double others = stride - 1;
    const double mean = to_double(timed.total) / count;
    const double spread =
        timed.squares > count * mean * mean ? timed.squares - count * mean * mean : 0;
    const double shorter = mean > clock_read ? mean - clock_read : 0;

    Extrapolation result;
    result.moments.count = timed.count * (stride - 1);
    result.moments.total = static_cast<Tick>(others * count * shorter);
    result.moments.squares = others * (spread + count * shorter * shorter);
    result.variance = stride * others * spread;
    return result;
  }

  Moments moments;
  double variance = 0;  // Of the estimate of the total.
};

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
    stood_for.store(0);
    variance.store(0);
    rest_of_block_ = 0;
  }

  SingleWriter<std::uint32_t> stride{1};  // Of the calls in the log.
  SingleWriter<double> clock_read;
  SingleWriter<std::uint64_t> skipped;    // Or about to be: see CallLog::skips_left.
  SingleWriter<std::uint64_t> stood_for;  // How many of the tally's calls are stand-ins.
  SingleWriter<double> variance;
  Tick folded_until = 0;

 private:
  std::uint32_t rest_of_block_ = 0;
  std::uint64_t blocks_ = 0;
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
