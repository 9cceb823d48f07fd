// How busy the GPU was, where all its work is known. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_ANALYSIS_GPU_BUSY_HPP
#define PERFSCOPE_ANALYSIS_GPU_BUSY_HPP

#include <algorithm>
#include <optional>
#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/profile/topics/resources.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace analysis {

/// In nanoseconds. For a job, the mean of its GPUs; for one process, its busiest.
struct BusyAndIdle {
  double span = 0, busy = 0;
  double queued = 0;  ///< Idle, although its next work had been launched.
  double pieces = 0;  ///< Kernels, fills and copies.

  [[nodiscard]] double waiting_for_host() const noexcept {
    return std::max(span - busy - queued, 0.0);
  }
};

inline std::optional<BusyAndIdle> busy_and_idle(const Profile& profile) {
  using detail::as_double;
  if (!detail::has_all_gpu_work(profile)) return std::nullopt;
  const double ranks = detail::ranks_in(profile);
  const double gpus = ranks > 1 ? std::max(ranks, as_double(profile.devices.size())) : 1;
  BusyAndIdle use;
  for (const Device& device : profile.devices) {
    if (ranks <= 1 && as_double(device.busy) < use.busy) continue;
    if (ranks <= 1) use = {};
    use.span += as_double(device.span) / gpus;
    use.busy += as_double(device.busy) / gpus;
    for (const Activity& each : device.activity) use.pieces += as_double(each.calls) / gpus;
  }
  for (const Region& region : profile.regions)
    use.queued += as_double(region.metric(detail::GpuIdle::topic, "queued_ns").value_or(0)) / ranks;
  return use;
}

}  // namespace analysis
PERFSCOPE_END_PRIVATE

#endif
