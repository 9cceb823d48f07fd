// Who waits for whom in OpenMP constructs.

#ifndef PERFSCOPE_EXPORTERS_TEXT_TEAMS_HPP
#define PERFSCOPE_EXPORTERS_TEXT_TEAMS_HPP

#include <perfscope/profile/profile.hpp>

#include "page.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

namespace column {

inline void team_size(Text& out, const Row& row, const Profile&) {
  out << row.region->team->threads;
}

template <Duration Team::*Member>
void team_time(Text& out, const Row& row, const Profile&) {
  if (Member == &Team::busy || Member == &Team::waiting) out << sum_mark;
  write_duration(out, *row.region->team.*Member);
}

inline constexpr Column teams[] = {
    {"threads", &team_size},
    {"busy", &team_time<&Team::busy>},
    {"waiting", &team_time<&Team::waiting>},
    {"imbalance", &team_time<&Team::imbalance>},
    {"least", &team_time<&Team::least_busy>},
    {"most", &team_time<&Team::most_busy>},
};

}  // namespace column

inline void write_teams(Page& page) {
  page.write_topic("OpenMP teams", column::teams,
                   [](const Region& region) { return region.team.has_value(); });
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
