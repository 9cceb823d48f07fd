// Start-up, and the report at exit.

#ifndef PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP
#define PERFSCOPE_DETAIL_PROCESS_LIFETIME_HPP

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/process/background.hpp>
#include <perfscope/detail/process/entry_points.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>
#include <perfscope/detail/process/rescue.hpp>
#include <string>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline void warn_of_open_regions(Registry& registry) noexcept {
  for (const Thread& thread : registry.threads()) {
    const Node& innermost = *thread.current.load();
    if (!innermost.is_root())
      registry.warn(innermost, "was still open at exit, and counts up to then");
  }
}

/// A misspelt pattern would otherwise pass unnoticed. Other ranks and children have other regions.
inline void warn_of_idle_patterns(Registry& registry) {
  if (registry.origin.rank().number > 0 || getpid() != registry.origin.pid) return;
  const Filter& filter = current_settings(registry).filter;
  for (std::string_view rest = filter.exclude; filter.enable && !rest.empty();) {
    const std::string_view pattern = take_item(rest);
    bool is_used = pattern.empty();
    for (const Thread& thread : registry.threads()) {
      for (const Node* node = thread.newest.load(); node != nullptr && !is_used; node = node->older)
        is_used = matches(pattern, shown_name(*node));
    }
    if (!is_used)
      registry.notes.add(
          pattern,
          concatenate(
              "The exclude pattern ", quoted(pattern),
              " matched no region. A pattern is a whole name: '*solve*' finds a part of one."));
  }
}

inline void report_at_exit(void* = nullptr) noexcept {
  Registry& registry = *module_registry.load();
  stand_by(registry);
  stop_flushing(registry);
  const SignalsHeld held(SignalsHeld::of_failed_writes);  // Until the report is known to be out.
  for (Extension& each : registry.all_extensions()) {
    if (each.replaces_exit_report()) return registry.is_reported.store(true);
  }
  if (registry.threads_seen.load() > 0) {
    warn_of_open_regions(registry);
    with_registry(&warn_of_idle_patterns);
    flush();
  }
  stand_by(registry);
  registry.is_reported.store(true);
  with_registry(&mention_unseen_ranks);
}

/// Whenever a thread catches up, or the settings change.
inline void prepare(Registry& registry) noexcept {
  const Settings* const settings = registry.settings.load();
  const Settings* const before = registry.prepared_for.load();
  if (registry.threads_seen.load() == 0) return;
  if (settings != before && registry.prepared_for.compare_exchange(before, settings)) {
    run_guarded([&] {
      if (before == nullptr) registry.rank = registry.origin.rank();
      if (settings->reports_to_run && !registry.is_dormant.load())
        registry.notes.is_held.store(true);
      see_to_rescue(settings->config.rescue && settings->filter.enable);
      if (!settings->filter.enable || registry.is_dormant.load()) return;
      // `perfscope run` learns from this that something records.
      if (const std::string_view mark = environment("PERFSCOPE_RUN_MARK"); !mark.empty())
        unlink(concatenate(mark).c_str());
      const Lock lock(registry.delivery);
      for (const std::string& output : settings->outputs)
        claimed(as_own(output, registry), registry);
    });
  }
  if (registry.is_dormant.load()) return;
  for (const Chore& chore : chores) start(chore, registry);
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
    registry->see_to_new_modules = &redirect_endings;
    // Now as well as at the first scope, which may come only in a forked child.
    if (parse_switch(environment("PERFSCOPE_RESCUE")).value_or(true)) redirect_endings();
    std::at_quick_exit(&rescue_at_quick_exit);
    registry->on_settings.store(&prepare);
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
