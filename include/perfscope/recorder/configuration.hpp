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
#include <string_view>
#include <utility>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Equal settings are kept once, so switching back and forth takes no more memory.
PERFSCOPE_COLD const Settings* remember_settings(Registry& registry, const Config& config,
                                                 std::string_view arguments) {
  Settings wanted;
  wanted.given = config;
  wanted.arguments = arguments;
  read_settings(wanted);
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

/// What is null stays as it was.
PERFSCOPE_COLD void apply_config(Registry& registry, const Config* config,
                                 const std::string* arguments = nullptr) {
  const Settings none;
  const Settings* previous = nullptr;
  const Settings* settings = nullptr;
  do {
    previous = registry.settings.get();
    const Settings& old = previous != nullptr ? *previous : none;
    settings = remember_settings(registry, config != nullptr ? *config : old.given,
                                 arguments != nullptr ? *arguments : old.arguments);
  } while (!registry.settings.replace(previous, settings));
  registry.alert_threads();
  registry.see_to_flusher();
  announce_problems(*settings, previous);
}

/// The environment is read at first use, not at start-up, so `main` may still set it.
PERFSCOPE_COLD const Settings& current_settings(Registry& registry) {
  if (registry.settings.get() == nullptr) {
    const Settings* const defaults = remember_settings(registry, {}, {});
    if (registry.settings.replace(nullptr, defaults)) announce_problems(*defaults, nullptr);
  }
  return *registry.settings.get();
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
