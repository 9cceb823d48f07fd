// The parts of a profile that describe allocations.

#ifndef PERFSCOPE_PROFILE_MEMORY_HPP
#define PERFSCOPE_PROFILE_MEMORY_HPP

#include <cstdint>
#include <perfscope/detail/base/macros.hpp>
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

#endif
