#ifndef PERFSCOPE_BENCHMARKS_LARGE_TREE_HPP
#define PERFSCOPE_BENCHMARKS_LARGE_TREE_HPP

#include <cstdint>
#include <perfscope.hpp>
#include <string>

/// Starts afresh, and records groups of a hundred regions.
inline void record_large_tree(std::int64_t regions, int calls) {
  perfscope::reset();
  for (int call = 0; call < calls; ++call) {
    for (std::int64_t group = 0; group < regions / 100; ++group) {
      const perfscope::Scope outer("group number " + std::to_string(group));
      for (int i = 1; i < 100; ++i) const perfscope::Scope inner("region " + std::to_string(i));
    }
  }
}

#endif
