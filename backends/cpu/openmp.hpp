// What an OpenMP runtime tells about the calling thread's place in its teams.
#ifndef PERFSCOPE_BACKENDS_CPU_OPENMP_HPP
#define PERFSCOPE_BACKENDS_CPU_OPENMP_HPP

#include <cstdint>
#include <perfscope/detail/base/hash.hpp>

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

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
