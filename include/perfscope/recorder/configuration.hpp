// Publishes settings to the recording threads. It takes no lock, because reading the environment
// allocates, and the program's allocator may hold a scope.
#ifndef PERFSCOPE_RECORDER_CONFIGURATION_HPP
#define PERFSCOPE_RECORDER_CONFIGURATION_HPP

#include <perfscope/config.hpp>
#include <perfscope/config/settings.hpp>
#include <perfscope/recorder/registry.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/stream.hpp>
#include <string>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Equal settings are kept once, so switching back and forth takes no more memory.
PERFSCOPE_COLD const Settings* remember_settings(Registry& registry, const Config& config) {
  Settings wanted;
  read_settings(wanted, config);
  for (const Settings* old = registry.settings_history.get(); old != nullptr; old = old->older) {
    if (old->same_as(wanted)) return old;
  }
  auto* const kept = new Settings(std::move(wanted));
  do {
    kept->older = registry.settings_history.get();
  } while (!registry.settings_history.replace(kept->older, kept));
  return kept;
}

PERFSCOPE_COLD void announce_problems(const Settings& settings, const Settings* previous) {
  for (const std::string& problem : settings.problems) {
    bool known = false;
    for (std::size_t i = 0; previous != nullptr && i < previous->problems.size(); ++i) {
      known = known || previous->problems[i] == problem;
    }
    if (!known) say(problem);
  }
}

PERFSCOPE_COLD void apply_config(Registry& registry, const Config& config) {
  const Settings* const settings = remember_settings(registry, config);
  const Settings* previous = registry.settings.get();
  while (!registry.settings.replace(previous, settings)) previous = registry.settings.get();
  registry.alert_threads();
  announce_problems(*settings, previous);
}

/// The environment is read at first use, not at start-up, so `main` may still set it.
PERFSCOPE_COLD const Settings& current_settings(Registry& registry) {
  if (registry.settings.get() == nullptr) {
    const Settings* const defaults = remember_settings(registry, {});
    if (registry.settings.replace(nullptr, defaults)) announce_problems(*defaults, nullptr);
  }
  return *registry.settings.get();
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
