// What an OpenMP runtime tells about the calling thread's place in its teams.
#ifndef PERFSCOPE_BACKENDS_CPU_OPENMP_HPP
#define PERFSCOPE_BACKENDS_CPU_OPENMP_HPP

#include <cstdint>
#include <perfscope/detail/base/hash.hpp>

// Weak references: null when no runtime is linked, and usable without -fopenmp.
extern "C" {
static int perfscope_omp_get_level() __attribute__((weakref("omp_get_level")));
static int perfscope_omp_get_ancestor_thread_num(int)
    __attribute__((weakref("omp_get_ancestor_thread_num")));
}

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Where a thread sits among nested teams. A team's thread 0 sits where it did before it forked.
struct TeamPosition {
  std::uint64_t id = 0;  ///< 0 for a thread that the program started itself.
  int level = 0;         ///< The level of the team that the thread joined as a worker.
};

struct OpenMp {
  int (*level)() = nullptr;
  int (*ancestor_thread_num)(int) = nullptr;

  /// The position of the calling thread's ancestor at `at_level`.
  [[nodiscard]] TeamPosition position(int at_level) const noexcept {
    TeamPosition result;
    for (int each = 1; each <= at_level; ++each) {
      const auto number = static_cast<std::uint64_t>(ancestor_thread_num(each));
      if (number != 0) {
        result = {mix(result.id, static_cast<std::uint64_t>(each) << 32U | number), each};
      }
    }
    return result;
  }
};

/// The runtime that this module is linked to, if any.
inline OpenMp linked_openmp() noexcept {
  return {&perfscope_omp_get_level, &perfscope_omp_get_ancestor_thread_num};
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
