#ifndef PERFSCOPE_PROFILE_TIMELINE_HPP
#define PERFSCOPE_PROFILE_TIMELINE_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/times.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// Times count from the start of the profile, by the host's clock.
struct TracedCall {
  static constexpr std::uint32_t no_track = ~std::uint32_t{0};

  std::uint32_t region = 0;
  std::uint32_t track = 0;
  Duration begin{};
  Duration end{};

  // For work on a GPU, where and when it was launched.
  std::uint32_t launch_track = no_track;
  Duration launched{};
};

/// Single calls, kept only while an output is a trace.
struct Timeline {
  Duration origin{};                ///< The start of the profile, since 1970.
  std::vector<std::string> tracks;  ///< Threads, sections and GPU streams.
  std::vector<TracedCall> calls;
  std::uint64_t dropped = 0;  ///< Calls that are only in the statistics.
};

PERFSCOPE_END_NAMESPACE

#endif
