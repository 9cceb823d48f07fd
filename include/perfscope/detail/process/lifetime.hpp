// Start-up, periodic flushes, and the report at exit.

#ifndef PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP
#define PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/process/entry_points.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

// Rewrites the outputs every so often, so that a job that is killed leaves a profile.

/// Writes the output files, or the streams if there are no files. A failure is reported once.
inline void write_partial_profile(Registry& registry) {
  const Lock lock(registry.delivery);
  if (registry.exit_report_begun) return;
  Profile profile;
  const std::size_t notes_said = take_profile(registry, profile);
  if (registry.threads_seen.load() == 0 || was_off(registry, profile)) return;
  metadatum(profile.metadata, "partial").set(true);
  profile.notes.push_back(concatenate("This profile is partial: the program was still running."));

  const std::vector<std::string>& outputs = current_settings(registry).outputs;
  bool has_file = false;
  for (const std::string& output : outputs) has_file = has_file || is_file(output);
  for (const std::string& output : outputs) {
    if (is_file(output) != has_file) continue;
    const Status status = send(profile, as_own(output, registry), registry, notes_said);
    if (!status) registry.notes.add(output, status.message());
  }
}

/// A main thread can end by `pthread_exit`, after which Linux shows the process as a zombie.
inline bool main_thread_has_ended() noexcept {
  const FileStart status("/proc/self/stat");
  const std::size_t name_end = status.text().rfind(')');
  return name_end == std::string_view::npos || status.text().substr(name_end, 3) == ") Z";
}

/// This thread ends once the main thread and all recording threads have, or it would keep the
/// process alive.
inline void* flush_periodically(void* state) noexcept {
  Registry& registry = *static_cast<Registry*>(state);
  const auto is_wanted = [&registry] {
    bool any_thread = false;
    registry.for_each_thread(
        [&any_thread](const Thread& thread) { any_thread = any_thread || thread.in_use.load(); });
    return (any_thread || !main_thread_has_ended()) &&
           registry.settings.load()->config.flush_every.count() > 0;
  };
  do {
    for (Tick last = monotonic_nanoseconds(); is_wanted();) {
      constexpr Tick longest_nap = 250'000'000;
      const auto period = static_cast<Tick>(registry.settings.load()->config.flush_every.count());
      const Tick left = Interval{monotonic_nanoseconds(), last + period}.length();
      const timespec nap{0, static_cast<long>(left < longest_nap ? left : longest_nap)};
      nanosleep(&nap, nullptr);
      if (left > longest_nap) continue;
      run_guarded([&registry] { write_partial_profile(registry); });
      last = monotonic_nanoseconds();
    }
    registry.flusher_runs.store(false);
  } while (is_wanted() && registry.flusher_runs.compare_exchange(false, true));
  return nullptr;
}

inline void start_flusher(Registry& registry) noexcept {
  if (!registry.flusher_runs.compare_exchange(false, true)) return;
  pthread_t thread{};
  if (start_thread(thread, &flush_periodically, &registry)) {
    pthread_detach(thread);
  } else {
    run_guarded([&registry] {
      registry.notes.add("flusher", "PERFSCOPE_FLUSH_EVERY is ignored: no thread can be started.",
                         true);
    });
  }
}

// Start-up, and the report at exit.

inline void warn_of_open_regions(Registry& registry) noexcept {
  registry.for_each_thread([&registry](const Thread& thread) {
    const Node& innermost = *thread.current.load();
    if (innermost.is_root()) return;
    registry.warn(innermost, "was still open at exit, and counts up to then");
  });
}

inline void report_at_exit(void* = nullptr) noexcept {
  Registry& registry = *module_registry.load();
  stop_flushing(registry);
  for (Extension* each = registry.extensions.load(); each != nullptr; each = each->next) {
    if (each->replaces_exit_report()) return;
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
    registry->start_flusher.store(&start_flusher);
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
