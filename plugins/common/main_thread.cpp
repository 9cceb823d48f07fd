#include "main_thread.hpp"

#include <sched.h>

#include <map>
#include <perfscope/analysis/efficiency.hpp>
#include <perfscope/detail/record/log_reader.hpp>
#include <perfscope/detail/snapshot/times_builder.hpp>

namespace perfscope::plugin {
namespace {

bool is_startup(const Node& node) noexcept {
  return node.type.kind == Kind::mpi && matches("MPI_Init*", node.name());
}

/// A copy or a kernel holds the host up only while it is enqueued, or if it is fenced.
bool is_wait(const Node& node) noexcept {
  const Kind kind = node.type.kind;
  return kind == Kind::mpi || kind == Kind::wait ||
         (kind == Kind::transfer && direction_of(node.type) != Direction::host_to_host);
}

std::vector<std::uint64_t> cores_of(long thread) {
  constexpr std::size_t most = 8192;
  cpu_set_t set[most / CPU_SETSIZE]{};
  std::vector<std::uint64_t> cores;
  if (sched_getaffinity(static_cast<pid_t>(thread), sizeof set, set) != 0) return cores;
  for (std::size_t core = 0; core < most; ++core) {
    if (CPU_ISSET_S(core, sizeof set, set)) cores.push_back(core);
  }
  return cores;
}

std::optional<double> cpu_quota() {
  const FileStart groups("/proc/self/cgroup");
  const std::size_t start = groups.text().find("0::");
  std::string_view rest = start != std::string_view::npos ? groups.text().substr(start + 3) : "";
  const FileStart limit(concatenate("/sys/fs/cgroup", take_item(rest, '\n'), "/cpu.max").c_str());
  rest = limit.text();
  const std::optional<std::uint64_t> time = parse_count(take_item(rest, ' '));
  const Quantity cores = quotient(time, parse_count(trim(rest)));
  return cores.known ? std::optional(cores.value) : std::nullopt;
}

/// Threads that have ended are taken to have had the main thread's cores.
std::vector<Pinning> find_pinning(const Registry& registry, double elapsed,
                                  std::uint64_t most_threads) {
  std::map<std::vector<std::uint64_t>, std::uint64_t> threads;
  std::uint64_t living = 1;
  const auto* const openmp = reinterpret_cast<const void*>(registry.openmp_level.load());
  for_each_other_thread([&](long id, const char* name) {
    if (!has_worked(name, std::max(elapsed / 10, 1e7), openmp)) return;
    ++threads[cores_of(id)];
    ++living;
  });
  const std::vector<std::uint64_t> of_main = cores_of(getpid());
  threads[of_main] += 1 + std::max(most_threads, living) - living;
  const std::optional<double> quota = cpu_quota();
  std::vector<Pinning> all;
  for (const auto& [cores, count] : threads) {
    if (!cores.empty())
      all.push_back({host_name(), cores, static_cast<std::uint64_t>(sysconf(_SC_NPROCESSORS_ONLN)),
                     cores == of_main ? 1U : 0U, count, quota});
  }
  return all;
}

}  // namespace

MainThread::Seen* MainThread::seen_in(const Node* node) noexcept {
  const Doing now = doing.load();
  if (now == Doing::naming || (node != nullptr && is_startup(*node))) return nullptr;
  if (now == Doing::waiting_in_openmp || (node != nullptr && is_wait(*node))) return &in_waits_;
  return now == Doing::io ? nullptr : &at_work_;
}

/// A region's time is that of all threads, so the main thread's own nodes are read.
void MainThread::add_regions(RegionSink&) {
  in_mpi_ = in_startup_ = in_waits_for_work_ = 0;
  LogCopy copy;
  for (const Thread& thread : registry_.threads()) {
    for (const Node* node = is(thread) ? thread.newest.load() : nullptr; node != nullptr;
         node = node->older) {
      bool is_outermost = is_wait(*node);
      for (const Node* outer = node->outer; is_outermost && outer != nullptr; outer = outer->outer)
        is_outermost = !is_wait(*outer);
      if (!is_outermost) continue;
      copy.read(node->calls, &thread == registry_.calling_thread());
      if (thread.epoch.load() != registry_.epoch.load()) copy.forget_finished();
      (is_startup(*node)              ? in_startup_
       : node->type.kind == Kind::mpi ? in_mpi_
                                      : in_waits_for_work_) +=
          TimesBuilder().add(copy, registry_.timebase.now());
    }
  }
}

void MainThread::forget() noexcept {
  for (SingleWriter<Tick>* sum : {&openmp_wait, &io, &io_running, &unrecorded, &sampling})
    sum->store(0);
  for (Seen* seen : {&at_work_, &in_waits_}) {
    for (SingleWriter<Tick>* sum : {&seen->computing, &seen->running, &seen->blocked})
      sum->store(0);
  }
  naming.forget();
  for (std::size_t clock = 0; clock < 3; ++clock)
    cpu_time_before_[clock] = cpu_time_of(getpid(), static_cast<CpuClock>(clock));
}

void MainThread::add_summary(Profile& profile) {
  const auto in_ns = [this](Tick ticks) { return nanoseconds(registry_.snapshot_rate(ticks)); };
  const auto cpu_time = [this](CpuClock clock) {
    return to_double(
        Interval{cpu_time_before_[static_cast<std::size_t>(clock)], cpu_time_of(getpid(), clock)}
            .length());
  };
  const auto read = [](const Seen& seen) {
    return analysis::MainThreadTimes::Seen{to_double(seen.computing.load()),
                                           to_double(seen.running.load()),
                                           to_double(seen.blocked.load())};
  };
  const Duration spent_naming = naming.take_out_of(profile, registry_.snapshot_rate);
  analysis::MainThreadTimes known;
  known.elapsed = nanoseconds(profile.elapsed);
  // The snapshot itself has been computing since the elapsed time was read.
  const double since =
      in_ns(Interval{registry_.epoch_start.load(), registry_.timebase.now()}.length()) -
      known.elapsed;
  const double running =
      std::max(cpu_time(CpuClock::exact) - (this_thread_id() == getpid() ? since : 0), 0.0);
  const double ticks = cpu_time(CpuClock::all_ticks);
  known.whole.system = running * detail::ratio(ticks - cpu_time(CpuClock::user_ticks), ticks);
  known.whole.preempted = nanoseconds(profile.preempted.value_or(Duration()));
  known.whole.blocked = std::max(known.elapsed - running - known.whole.preempted, 0.0);
  known.mpi = in_ns(in_mpi_);
  known.openmp_wait = in_ns(openmp_wait.load());
  if (finding::RuleContext(profile, 1).uses_device) known.gpu_wait = in_ns(in_waits_for_work_);
  known.startup = in_ns(in_startup_);
  for (const Region& region : profile.regions) {
    if (!starts_or_stops_mpi(region) || !region.system) continue;
    const SystemUse& use = *region.system;
    const Duration preempted = std::min(use.preempted.value_or(Duration()), use.time);
    known.in_startup = {
        nanoseconds(use.system_time),
        nanoseconds(std::max(use.time - use.user_time - use.system_time - preempted, Duration())),
        nanoseconds(preempted)};
  }
  known.io = in_ns(io.load());
  known.io_running = std::min(in_ns(io_running.load()), known.io);
  known.naming = nanoseconds(spent_naming);
  known.scopes = nanoseconds(profile.overhead.value_or(Duration())) + to_double(sampling.load());
  known.unrecorded = in_ns(unrecorded.load());
  known.is_sampled = is_sampled.load();
  known.at_work = read(at_work_);
  known.in_waits = read(in_waits_);

  RunExtras& run = edit_extras(profile);
  run.main_thread = analysis::split_time(known);
  run.pinning = find_pinning(registry_, known.elapsed, most_threads.load());
  // Time in calls that were not timed would pass for useful.
  if (unrecorded.load() == 0) analysis::add_useful_times(profile, spent_naming);
}

}  // namespace perfscope::plugin
