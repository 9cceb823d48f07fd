// What each Kokkos memory space held at its peak, and what was never freed.

#ifndef PERFSCOPE_PROFILE_TOPICS_MEMORY_HPP
#define PERFSCOPE_PROFILE_TOPICS_MEMORY_HPP

#include <cstdint>
#include <perfscope/profile/topic.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE

/// The allocations that share a label.
struct Allocations {
  std::string label;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

struct MemorySpace {
  std::string name;
  std::uint64_t allocations = 0;
  std::uint64_t allocated_bytes = 0;
  std::uint64_t peak_bytes = 0;
  std::vector<std::string> peak_region;  ///< The path that was open at the peak.
  std::vector<Allocations> at_peak;      ///< Largest first.
  std::vector<Allocations> not_freed;    ///< Largest first.
};

PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_COLD
namespace detail {

template <>
struct Fields<Allocations> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... allocations) {
    visit("label", allocations.label...);
    visit("count", allocations.count..., By{Merge::sum});
    visit("bytes", allocations.bytes..., By{Merge::sum});
  }
};

template <>
struct Fields<MemorySpace> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... space) {
    visit("name", space.name...);
    visit("allocations", space.allocations..., By{Merge::sum});
    visit("allocated_bytes", space.allocated_bytes..., By{Merge::sum});
    visit("peak_bytes", space.peak_bytes...);
    visit("peak_region", space.peak_region...);
    visit("at_peak", space.at_peak...);
    visit("not_freed", space.not_freed...);
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
