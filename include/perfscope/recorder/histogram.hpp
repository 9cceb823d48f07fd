#ifndef PERFSCOPE_RECORDER_HISTOGRAM_HPP
#define PERFSCOPE_RECORDER_HISTOGRAM_HPP

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfscope/recorder/allocation.hpp>
#include <perfscope/recorder/moments.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/shared.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Counts of durations, in 32 buckets for each power of two: a bucket's middle is within 1.6% of
/// all that it holds. A power of two takes memory once it is used.
class Histogram {
 public:
  PERFSCOPE_HOT void add(Tick duration, std::uint32_t calls, Arena& arena) noexcept {
    // A double's exponent and leading mantissa bits are the bucket's address.
    const double value = to_double(duration);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const std::size_t octave = duration == 0 ? 0 : (bits >> 52U) - 1022;
    Shared<std::uint64_t>* counts = octaves_[octave].own();
    if (PERFSCOPE_UNLIKELY(counts == nullptr)) {
      counts = create_array<Shared<std::uint64_t>>(arena, buckets);
      if (counts == nullptr) return;
      octaves_[octave].set(counts);
    }
    Shared<std::uint64_t>& count = counts[bits >> (52U - bucket_bits) & (buckets - 1)];
    count.set(count.own() + calls);
  }

  PERFSCOPE_COLD void clear() noexcept {
    for (const auto& octave : octaves_) {
      Shared<std::uint64_t>* const counts = octave.own();
      for (std::size_t i = 0; counts != nullptr && i < buckets; ++i) counts[i].set(0);
    }
  }

  /// Calls `visit(duration, count)` for each bucket in use. Any thread may call it.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t octave = 0; octave < octaves; ++octave) {
      const Shared<std::uint64_t>* const counts = octaves_[octave].get();
      for (std::size_t i = 0; counts != nullptr && i < buckets; ++i) {
        if (const std::uint64_t count = counts[i].get()) visit(middle(octave, i), count);
      }
    }
  }

 private:
  static constexpr unsigned bucket_bits = 5;
  static constexpr std::size_t buckets = std::size_t{1} << bucket_bits;
  static constexpr std::size_t octaves = 65;  // Zero, then 2^0 to 2^63.

  static Tick middle(std::size_t octave, std::size_t bucket) noexcept {
    if (octave == 0) return 0;
    const Tick low = Tick{1} << (octave - 1);
    const Tick width = low >> bucket_bits;
    return width == 0 ? low + bucket * low / buckets : low + bucket * width + width / 2;
  }

  Shared<Shared<std::uint64_t>*> octaves_[octaves];
};

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
