// How the run's time divides, and where its threads could run. Not part of <perfscope.hpp>.

#ifndef PERFSCOPE_PROFILE_TOPICS_SUMMARY_HPP
#define PERFSCOPE_PROFILE_TOPICS_SUMMARY_HPP

#include <cstdint>
#include <optional>
#include <perfscope/profile/topic.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace detail {

/// Parts of the main thread's time that do not overlap.
struct TimeSplit {
  Duration computing{}, mpi{}, mpi_startup{}, openmp_wait{}, gpu_wait{}, io{}, system{}, blocked{},
      preempted{}, measuring{}, unsplit{};
  Duration not_running{};  ///< By which a rank was shorter than the longest.
};

struct PartOfTime {
  const char* key;
  const char* words;
  Duration TimeSplit::*member;
};

inline constexpr PartOfTime parts_of_time[] = {
    {"computing_ns", "computing", &TimeSplit::computing},
    {"mpi_ns", "MPI", &TimeSplit::mpi},
    {"mpi_startup_ns", "MPI's start-up", &TimeSplit::mpi_startup},
    {"openmp_wait_ns", "waiting in OpenMP", &TimeSplit::openmp_wait},
    {"gpu_wait_ns", "waiting for the GPU", &TimeSplit::gpu_wait},
    {"io_ns", "I/O", &TimeSplit::io},
    {"system_ns", "the operating system", &TimeSplit::system},
    {"blocked_ns", "blocked", &TimeSplit::blocked},
    {"preempted_ns", "waiting for a core", &TimeSplit::preempted},
    {"measuring_ns", "measuring", &TimeSplit::measuring},
    {"not_running_ns", "rank not running", &TimeSplit::not_running},
    {"unsplit_ns", "not split", &TimeSplit::unsplit},
};

/// The threads of one host that may run on the same cores.
struct Pinning {
  std::string host;
  std::vector<std::uint64_t> cores;
  std::uint64_t host_cores = 0;
  std::uint64_t ranks = 0;  ///< Whose main thread is one of them.
  std::uint64_t threads = 0;
  std::optional<double> quota;  ///< The cores' worth of time that their control group allows.
};

template <>
struct Fields<TimeSplit> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... split) {
    for (const PartOfTime& part : parts_of_time)
      visit(part.key, split.*part.member..., By{Merge::sum});
  }
};

template <>
struct Fields<Pinning> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... pinning) {
    visit("host", pinning.host...);
    visit("cores", pinning.cores...);
    visit("host_cores", pinning.host_cores..., By{Merge::max});
    visit("ranks", pinning.ranks..., By{Merge::sum});
    visit("threads", pinning.threads..., By{Merge::sum});
    visit("quota", pinning.quota..., By{Merge::max, Presence::if_set});
  }
};

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
