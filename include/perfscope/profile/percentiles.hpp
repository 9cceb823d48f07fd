#ifndef PERFSCOPE_PROFILE_PERCENTILES_HPP
#define PERFSCOPE_PROFILE_PERCENTILES_HPP

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/profile/profile.hpp>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Rounds to 8 significant bits (0.4%), so that histograms of different runs share their bins.
inline Duration bin_of(Duration duration) noexcept {
  const auto value = static_cast<std::uint64_t>(duration.count());
  if (value < 256) return duration;
  const std::uint64_t step = std::uint64_t{1} << (56 - __builtin_clzll(value));
  return Duration(static_cast<Duration::rep>((value + step / 2) & ~(step - 1)));
}

inline bool is_shorter(const Bin& a, const Bin& b) noexcept { return a.duration < b.duration; }

/// By nearest rank, from a histogram that is in order.
inline void take_percentiles(Times& times) noexcept {
  const std::vector<Bin>& bins = times.histogram;
  std::uint64_t calls = 0;
  for (const Bin& bin : bins) calls += bin.calls;
  if (calls == 0) return;
  const auto percentile = [&](std::uint64_t percent) {
    const std::uint64_t rank = (calls * percent + 99) / 100;
    const Bin* bin = bins.data();
    for (std::uint64_t seen = bin->calls; seen < rank; seen += bin->calls) ++bin;
    if (bin->duration < times.min) return times.min;
    return bin->duration < times.max ? bin->duration : times.max;
  };
  times.p50 = percentile(50);
  times.p90 = percentile(90);
  times.p99 = percentile(99);
}

/// Sorts and joins the bins of `times.histogram`, and takes the percentiles from it.
inline void summarise_histogram(Times& times) {
  std::vector<Bin>& bins = times.histogram;
  if (bins.empty()) return;
  sort<&is_shorter>(bins);
  std::size_t size = 0;
  for (const Bin bin : bins) {
    if (size > 0 && bins[size - 1].duration == bin_of(bin.duration)) {
      bins[size - 1].calls += bin.calls;
    } else {
      bins[size++] = {bin_of(bin.duration), bin.calls};
    }
  }
  while (bins.size() > size) bins.pop_back();
  take_percentiles(times);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
