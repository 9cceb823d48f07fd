// Rewrites the outputs every so often, so that a job that is killed leaves a profile.

#ifndef PERFSCOPE_SESSION_FLUSHER_HPP
#define PERFSCOPE_SESSION_FLUSHER_HPP

#include <pthread.h>

#include <cstddef>
#include <ctime>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/session/report.hpp>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/side_thread.hpp>
#include <string>
#include <vector>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Files only, unless there are none. A failure is said once, and the exit falls back to stderr.
PERFSCOPE_COLD void write_partial_profile(Registry& registry) {
  const Lock lock(registry.delivery);
  if (registry.exit_report_begun) return;
  Profile profile;
  const std::size_t notes_said = take_profile(registry, profile);
  if (registry.threads_seen.get() == 0 || was_off(registry, profile)) return;
  metadatum(profile.metadata, "partial").set(true);
  profile.notes.push_back(concatenate("This profile is partial: the program was still running."));

  const std::vector<std::string>& outputs = current_settings(registry).outputs;
  bool has_file = false;
  for (const std::string& output : outputs) has_file = has_file || is_file(output);
  for (const std::string& output : outputs) {
    if (is_file(output) != has_file) continue;
    const Status status =
        send(profile, as_own(output, registry.origin), registry.origin, notes_said);
    if (!status) registry.notes.add(output, status.message());
  }
}

/// By `pthread_exit`, after which Linux shows the process as a zombie.
PERFSCOPE_COLD bool main_thread_has_ended() noexcept {
  const FileStart status("/proc/self/stat");
  const std::size_t name_end = status.text().rfind(')');
  return name_end == std::string_view::npos || status.text().substr(name_end, 3) == ") Z";
}

/// It ends with the last of the main and the recording threads, or it would keep the process alive.
PERFSCOPE_COLD void* flush_periodically(void* state) noexcept {
  Registry& registry = *static_cast<Registry*>(state);
  const auto is_wanted = [&registry] {
    bool any_thread = false;
    registry.for_each_thread(
        [&any_thread](const Thread& thread) { any_thread = any_thread || thread.in_use.get(); });
    return (any_thread || !main_thread_has_ended()) &&
           registry.settings.get()->config.flush_every.count() > 0;
  };
  do {
    for (Tick last = monotonic_nanoseconds(); is_wanted();) {
      constexpr Tick longest_nap = 250'000'000;
      const auto period = static_cast<Tick>(registry.settings.get()->config.flush_every.count());
      const Tick left = Interval{monotonic_nanoseconds(), last + period}.length();
      const timespec nap{0, static_cast<long>(left < longest_nap ? left : longest_nap)};
      nanosleep(&nap, nullptr);
      if (left > longest_nap) continue;
      shielded([&registry] { write_partial_profile(registry); });
      last = monotonic_nanoseconds();
    }
    registry.flusher_runs.set(false);
  } while (is_wanted() && registry.flusher_runs.replace(false, true));
  return nullptr;
}

PERFSCOPE_COLD void start_flusher(Registry& registry) noexcept {
  if (!registry.flusher_runs.replace(false, true)) return;
  pthread_t thread{};
  if (start_thread(thread, &flush_periodically, &registry)) {
    pthread_detach(thread);
  } else {
    shielded([&registry] {
      registry.notes.add("flusher", "PERFSCOPE_FLUSH_EVERY is ignored: no thread can be started.",
                         true);
    });
  }
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
