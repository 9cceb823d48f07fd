// Start-up, and the report at exit.

#ifndef PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP
#define PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/process/background.hpp>
#include <perfscope/detail/process/entry_points.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void warn_of_open_regions(Registry& registry) noexcept {
  for (const Thread& thread : registry.threads()) {
    const Node& innermost = *thread.current.load();
    if (!innermost.is_root())
      registry.warn(innermost, "was still open at exit, and counts up to then");
  }
}

inline void report_at_exit(void* = nullptr) noexcept {
  Registry& registry = *module_registry.load();
  stop_flushing(registry);
  for (Extension& each : registry.all_extensions()) {
    if (each.replaces_exit_report()) return;
  }
  if (registry.threads_seen.load() > 0) {
    warn_of_open_regions(registry);
    flush();
  }
  with_registry(&mention_unseen_ranks);
}

inline bool owes_exit_report = false;

/// Notes the time and directory of start-up. The first module to get here writes the exit report.
inline bool start_module() noexcept {
  mark_runtime(PERFSCOPE_THIS_RUNTIME, has_started);
  Registry* const registry = process_registry();
  if (registry == nullptr) return false;
  if (registry->exit_report_claimed.compare_exchange(false, true)) {
    mark_runtime(PERFSCOPE_THIS_RUNTIME, is_needed);
    owes_exit_report = true;
    registry->start_background.store(&start_background);
    registry->alert_threads();
  }
  return true;
}

inline const bool module_started = start_module();

/// Runs after this module's static destructors, once for each of its files.
__attribute__((destructor(101), used)) inline void stop_module() noexcept {
  if (!owes_exit_report) return;
  owes_exit_report = false;
#ifdef __GLIBC__
  // A handler that is added now, and belongs to no module, runs after all other modules' too.
  if (at_exit(&report_at_exit, nullptr)) return;
#endif
  report_at_exit();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
