// What each plugin knows of the main thread's time. The summary is made of it.

#ifndef PERFSCOPE_PLUGINS_COMMON_MAIN_THREAD_HPP
#define PERFSCOPE_PLUGINS_COMMON_MAIN_THREAD_HPP

#include <unistd.h>

#include <cstdint>
#include <perfscope/analysis/summary.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/hindsight.hpp>
#include <string_view>

#include "sightings.hpp"
#include "threads.hpp"

namespace perfscope::plugin {

/// A thread's CPU time, or only the ticks that found it in its own code or in any. Thread 0 is
/// the calling one.
enum class CpuClock : std::uint8_t { all_ticks, user_ticks, exact };

inline Tick cpu_time_of(long thread, CpuClock clock = CpuClock::exact) noexcept {
  return nanoseconds_on(static_cast<clockid_t>(~thread * 8 + 4 + static_cast<long>(clock)));
}

class MainThread final : public Extension {
 public:
  static constexpr std::string_view id = "main thread";

  /// What its region does not tell.
  enum class Doing : std::uint8_t { as_its_region_says, waiting_in_openmp, io, naming };

  /// The sampler's sums, in nanoseconds.
  struct Seen {
    SingleWriter<Tick> computing, running, blocked;
  };

  MainThread() noexcept : Extension(id) {}

  static bool is(const Thread& thread) noexcept {
    return thread.system_id.load() == thread.registry->pid;
  }

  /// Where a look at it belongs. Null if that time is measured exactly.
  Seen* seen_in(const Node* node) noexcept;

  bool is_at_work(const Node* node) noexcept { return seen_in(node) == &at_work_; }

  void add_regions(RegionSink&) override;
  void forget() noexcept override;

  /// Every other extension must have added to the profile.
  void add_summary(Profile& profile);

  /// Runs perfscope's own `work` on a name, whose I/O and allocations are then not the program's.
  template <class Work>
  bool while_naming(const Thread& thread, Work work) noexcept {
    if (is(thread)) doing.store(Doing::naming);
    const bool succeeded = run_guarded(work);
    if (is(thread)) doing.store(Doing::as_its_region_says);
    return succeeded;
  }

  SingleWriter<Doing> doing;
  // In ticks.
  SingleWriter<Tick> openmp_wait, io, io_running, unrecorded;
  ToolOverhead naming;  // Spent looking up the names of constructs.

  SingleWriter<Sightings*> sightings;  // Null unless a GPU is traced.
  SingleWriter<bool> is_sampled;
  SingleWriter<Tick> sampling;               // Nanoseconds in the signal handler.
  SingleWriter<std::uint64_t> most_threads;  // That the sampler has seen computing at once.

 private:
  Registry& registry_ = *process_registry();
  Seen at_work_, in_waits_;
  Tick in_mpi_ = 0, in_startup_ = 0, in_waits_for_work_ = 0;
  Tick cpu_time_before_[3]{0, 0, registry_.origin.cpu_time};
};

/// Null when out of memory. From now on, the process's profiles have the full report.
MainThread* report_in_full() noexcept;

}  // namespace perfscope::plugin

#endif
