// Works out one process's useful time, for the run and for each region.

#ifndef PERFSCOPE_ANALYSIS_EFFICIENCY_HPP
#define PERFSCOPE_ANALYSIS_EFFICIENCY_HPP

#include <algorithm>
#include <cstddef>
#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/profile/extras.hpp>
#include <perfscope/profile/region_time.hpp>
#include <vector>

PERFSCOPE_BEGIN_PRIVATE
namespace analysis {

/// `left_out` is time of the run that is in no region and is not the program's.
inline void add_useful_times(Profile& profile, Duration left_out) {
  using detail::as_duration;
  using detail::nanoseconds;
  struct Beneath {
    double mpi = 0;  // Outside parallel constructs.
    double startup = 0;
    double parallel = 0;
    std::vector<double> busy;  // Of each thread in those.
  };
  const std::size_t top = profile.regions.size();
  std::size_t threads = 0;
  bool has_mpi = false;
  for (const Region& region : profile.regions) {
    threads = std::max(threads, detail::extras(region).busy_by_thread.size());
    has_mpi = has_mpi || region.kind == Kind::mpi;
  }
  if (threads == 0 && !has_mpi) return;

  const auto useful_of = [threads](double elapsed, Beneath all) {
    const double wall = std::max(elapsed - all.startup, 0.0);
    const double serial = std::max(wall - all.parallel, 0.0);
    all.busy.resize(std::max<std::size_t>(threads, 1));
    all.busy[0] += std::max(serial - all.mpi, 0.0);
    detail::Useful useful{{}, all.busy.size(), {}, as_duration(wall), as_duration(wall), {}};
    for (const double time : all.busy) {
      useful.sum += as_duration(std::min(time, wall));
      useful.most = std::max(useful.most, as_duration(std::min(time, wall)));
    }
    if (threads > 0) useful.serial = as_duration(serial);
    return useful;
  };
  std::vector<bool> is_in_team(top);
  for (const Region& region : profile.regions)
    is_in_team[region.id] =
        region.parent && (is_in_team[*region.parent] || profile.regions[*region.parent].team);

  std::vector<Beneath> beneath(top + 1);
  for (std::size_t id = top; id-- > 0;) {
    Region& region = profile.regions[id];
    Beneath own = std::move(beneath[id]);
    const double wall = nanoseconds(detail::host_time(region));
    if (region.kind == Kind::mpi) {
      own = {};
      (detail::starts_or_stops_mpi(region) ? own.startup : own.mpi) = wall;
    } else if (!detail::extras(region).busy_by_thread.empty()) {
      own.parallel = wall;
      own.busy.clear();
      for (const Duration busy : std::exchange(detail::edit_extras(region).busy_by_thread, {}))
        own.busy.push_back(nanoseconds(busy));
      own.busy[0] = std::max(own.busy[0] - std::exchange(own.mpi, 0), 0.0);
    }
    const bool is_whole_process = !is_in_team[id] && region.threads == 1 && !region.gpu;
    if (is_whole_process && (region.kind == Kind::host || region.team || own.parallel > 0))
      detail::edit_extras(region).useful = useful_of(wall, own);

    Beneath& above = beneath[region.parent.value_or(top)];
    above.mpi += own.mpi;
    above.startup += own.startup;
    above.parallel += own.parallel;
    above.busy.resize(std::max(above.busy.size(), own.busy.size()));
    for (std::size_t i = 0; i < own.busy.size(); ++i) above.busy[i] += own.busy[i];
  }
  detail::edit_extras(profile).useful =
      useful_of(nanoseconds(profile.elapsed - left_out), beneath[top]);
}

}  // namespace analysis
PERFSCOPE_END_PRIVATE

#endif
