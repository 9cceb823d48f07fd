// Divides the main thread's time into parts that add up to the run.

#ifndef PERFSCOPE_ANALYSIS_SUMMARY_HPP
#define PERFSCOPE_ANALYSIS_SUMMARY_HPP

#include <algorithm>
#include <optional>
#include <perfscope/analysis/findings/engine.hpp>
#include <perfscope/profile/extras.hpp>

PERFSCOPE_BEGIN_PRIVATE
namespace analysis {

using detail::TimeSplit;

/// What is known of the main thread, in nanoseconds.
struct MainThreadTimes {
  /// What the operating system saw. The rest was computing.
  struct States {
    double system = 0, blocked = 0, preempted = 0;
  };

  /// What the sampler saw in one kind of place.
  struct Seen {
    double computing = 0, running = 0, blocked = 0;
  };

  double elapsed = 0;
  States whole;
  // Each of these is exact, but holds some of the states above.
  double mpi = 0, openmp_wait = 0, gpu_wait = 0;
  double startup = 0;
  States in_startup;
  double io = 0, io_running = 0;
  double naming = 0;

  double scopes = 0;      ///< The estimated cost of measuring, which looks like computing.
  double unrecorded = 0;  ///< MPI's calls were not timed meanwhile.
  bool is_sampled = false;
  Seen at_work, in_waits;  ///< The waits are those in MPI, in OpenMP and for the GPU.
};

/// Waiting for a core counts as that wherever it happens. The other states count only at work,
/// since a wait in MPI is that whether it spins or sleeps.
inline TimeSplit split_time(const MainThreadTimes& known) {
  using detail::as_duration;
  using detail::ratio;
  const auto positive = [](double time) { return std::max(time, 0.0); };
  const double waits = known.mpi + known.openmp_wait + known.gpu_wait;
  const double work = positive(known.elapsed - known.startup - known.io - known.naming - waits);
  const double system = positive(known.whole.system - known.in_startup.system - known.io_running);
  const double blocked =
      positive(known.whole.blocked - known.in_startup.blocked - (known.io - known.io_running));
  const double preempted = positive(known.whole.preempted - known.in_startup.preempted);

  // Each state's part at work lies between two bounds. Only samples say where.
  double doubt = 0;
  const auto at_work = [&](double all, double seen_at_work, double seen_in_waits) {
    const double least = std::min(positive(all - waits), work);
    const double most = std::min(all, work);
    if (!known.is_sampled) doubt += most - least;
    const double seen = seen_at_work + seen_in_waits;
    const double share = seen > 0 ? seen_at_work / seen : ratio(work, work + waits);
    return known.is_sampled ? std::clamp(all * share, least, most) : least;
  };
  const double unsampled = positive(known.at_work.running - known.at_work.computing);
  const double unsampled_waits = positive(known.in_waits.running - known.in_waits.computing);
  const double preempted_at_work = at_work(preempted, unsampled, unsampled_waits);
  const double preempted_waiting = std::min(
      known.is_sampled ? preempted - preempted_at_work : positive(preempted - work), waits);

  TimeSplit split;
  double left = known.elapsed;
  const auto take = [&left](double time) {
    const Duration taken = as_duration(std::min(time, left));
    left -= detail::nanoseconds(taken);
    return taken;
  };
  const double unpreempted = 1 - ratio(preempted_waiting, waits);
  split.preempted = take(preempted_at_work + preempted_waiting + known.in_startup.preempted);
  split.mpi_startup = take(known.startup - known.in_startup.preempted);
  split.mpi = take(known.mpi * unpreempted);
  split.openmp_wait = take(known.openmp_wait * unpreempted);
  split.gpu_wait = take(known.gpu_wait * unpreempted);
  split.io = take(known.io);
  split.blocked = take(at_work(blocked, known.at_work.blocked, known.in_waits.blocked));
  split.system = take(at_work(system, unsampled, unsampled_waits));
  split.measuring = take(known.naming + known.scopes);
  split.unsplit = take(doubt + known.unrecorded);
  split.computing = take(left);
  return split;
}

/// The mean over ranks. Its parts add up to the elapsed time.
inline std::optional<TimeSplit> summary_of(const Profile& profile) {
  using detail::as_double;
  std::optional<TimeSplit> split = detail::extras(profile).main_thread;
  if (!split || profile.elapsed.count() <= 0) return std::nullopt;
  double all = 0;
  for (const detail::PartOfTime& part : detail::parts_of_time)
    all += as_double(*split.*part.member);
  // Processes that ran side by side are like ranks.
  const double threads = std::max(detail::ranks_in(profile), all / as_double(profile.elapsed));
  Duration left = profile.elapsed;
  for (const detail::PartOfTime& part : detail::parts_of_time) {
    Duration& time = *split.*part.member;
    left -= time = std::min(detail::as_duration(as_double(time) / threads), left);
  }
  if (profile.elapsed_per_rank)
    left -= split->not_running =
        std::clamp(profile.elapsed - profile.elapsed_per_rank->mean, Duration(), left);
  (left < std::chrono::microseconds(1) ? split->computing : split->unsplit) += left;
  return split;
}

}  // namespace analysis
PERFSCOPE_END_PRIVATE

#endif
