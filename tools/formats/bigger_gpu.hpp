// The answer to "why is the bigger GPU no faster?", for diff and scaling.
#ifndef PERFSCOPE_TOOLS_FORMATS_BIGGER_GPU_HPP
#define PERFSCOPE_TOOLS_FORMATS_BIGGER_GPU_HPP

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "analysis.hpp"
#include "formats/document.hpp"

namespace perfscope::tool {

/// Adds nothing unless one side's GPU is bigger and gained less than half of what its size
/// promises.
inline void explain_bigger_gpu(const Runs& one, const Runs& other, Quote quote, Words& sentences) {
  using detail::finding::ratio;
  const auto size = [](const Runs& runs) {
    return runs.front().gpu_use.units * std::max(1.0, runs.front().gpu_use.bytes_per_second);
  };
  const Runs& on_small = size(one) <= size(other) ? one : other;
  const Runs& on_big = size(one) <= size(other) ? other : one;
  const GpuUse& small = on_small.front().gpu_use;
  const GpuUse& big = on_big.front().gpu_use;
  const double units = ratio(big.units, small.units);
  const double bandwidth = ratio(big.bytes_per_second, small.bytes_per_second);
  const double promise = std::max(units, bandwidth);
  const double speed_up =
      ratio(mean_time(on_small, Alignment::whole_run), mean_time(on_big, Alignment::whole_run));
  if (promise < 1.15 || speed_up >= (1 + promise) / 2) return;

  sentences.push_back(fmt::format(
      "{} has {:.2f}x the units{} of {}, but the run is {:.2f}x as fast.", quote(big.name), units,
      bandwidth > 0 ? fmt::format(" and {:.2f}x the memory bandwidth", bandwidth) : "",
      quote(small.name), speed_up));
  constexpr const char* causes[] = {"is the host's, or GPU work with no scope",
                                    "is transfers, whose speed is the link's",
                                    "is kernels so short that their launches dominate",
                                    "is kernels whose grids are too small to fill it",
                                    "is kernels that follow memory bandwidth, not units"};
  const std::vector<double> times{big.unobserved, big.transfers_alone, big.short_kernels,
                                  big.small_grids, bandwidth < units ? big.memory_bound : 0};
  Ids order = all_ids(times);
  sort_by_weight(order, times);
  const double run = on_big.front()[Alignment::whole_run].time;
  for (const std::size_t cause : order) {
    if (times[cause] < run / 10) break;
    sentences.push_back(fmt::format("On it, {} ({} of the run) {}.", as_time(times[cause]),
                                    as_percent(ratio(times[cause], run)), causes[cause]));
  }
}

}  // namespace perfscope::tool

#endif
