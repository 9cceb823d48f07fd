// The one figure by which the command ranks and compares regions, in nanoseconds.
#ifndef PERFSCOPE_TOOLS_ANALYSIS_TIME_HPP
#define PERFSCOPE_TOOLS_ANALYSIS_TIME_HPP

#include <algorithm>
#include <cstdint>
#include <perfscope/exporters/text.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/rates.hpp>

namespace perfscope::tool {

inline double nanoseconds(Duration duration) { return static_cast<double>(duration.count()); }

/// Wall time where it is known, so that threads and ranks side by side count once.
inline double host_time(const Region& region) { return nanoseconds(detail::weight_of(region)); }

/// Of the slowest rank, and scaled up for the calls that were not timed. 0 if none was.
inline double device_time(const Region& region) {
  if (!region.device) return 0;
  const Duration timed =
      region.device_per_rank ? region.device_per_rank->max : region.device->total;
  return nanoseconds(timed) * detail::scale_for_untimed(region);
}

/// The device's time where there is one, since the host only enqueues such work.
inline double time_of(const Region& region) {
  return device_time(region) > 0 ? device_time(region) : host_time(region);
}

/// What `time_of` measures. Times of different clocks cannot be compared.
enum class Clock : std::uint8_t { host, device, enqueueing };

inline Clock clock_of(const Region& region) {
  if (device_time(region) > 0) return Clock::device;
  return region.gpu || detail::is_only_launched(region) ? Clock::enqueueing : Clock::host;
}

/// The part of a region's time that is not its children's, on the host or the device.
inline double own_time(const Region& region) {
  const auto own = [](double time, const Times& times) {
    return times.total.count() > 0 ? time * nanoseconds(times.self) / nanoseconds(times.total) : 0;
  };
  return std::max(own(host_time(region), region.host),
                  region.device ? own(device_time(region), *region.device) : 0);
}

}  // namespace perfscope::tool

#endif
