// Who waits for whom in OpenMP constructs.

#ifndef PERFSCOPE_PROFILE_TOPICS_TEAM_HPP
#define PERFSCOPE_PROFILE_TOPICS_TEAM_HPP

#include <cstdint>
#include <perfscope/profile/topic.hpp>

PERFSCOPE_BEGIN_NAMESPACE

/// How the threads of an OpenMP construct spent its calls. Times are summed over the calls.
struct Team {
  std::uint64_t threads = 0;  ///< In its largest call.
  Duration busy{};            ///< Summed over threads.
  Duration waiting{};         ///< In barriers and for tasks, summed over threads.
  Duration imbalance{};       ///< The busiest thread's time less the mean: what balance would gain.
  Duration least_busy{};      ///< The least that any one thread number was busy.
  Duration most_busy{};
};

PERFSCOPE_END_NAMESPACE

PERFSCOPE_BEGIN_COLD
namespace detail {

template <>
struct Fields<Team> {
  template <class Visit, class... T>
  static void each(Visit& visit, T&... team) {
    visit("threads", team.threads..., By{Merge::max});
    visit("busy_ns", team.busy..., By{Merge::sum});
    visit("waiting_ns", team.waiting..., By{Merge::sum});
    visit("imbalance_ns", team.imbalance..., By{Merge::sum});
    visit("least_busy_ns", team.least_busy..., By{Merge::min});
    visit("most_busy_ns", team.most_busy..., By{Merge::max});
  }
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
