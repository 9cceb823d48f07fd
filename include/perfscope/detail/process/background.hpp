// perfscope's own threads. One rewrites the outputs every so often, and one is the watcher.

#ifndef PERFSCOPE_DETAIL_PROCESS_BACKGROUND_HPP
#define PERFSCOPE_DETAIL_PROCESS_BACKGROUND_HPP

#include <pthread.h>

#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>
#include <perfscope/detail/record/watcher.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Writes the output files, or the streams if there are no files. A failure is reported once.
inline void write_partial_profile(Registry& registry) {
  const Lock lock(registry.delivery);
  if (registry.exit_report_begun) return;
  Profile profile;
  const std::size_t notes_said = take_profile(registry, profile);
  if (registry.threads_seen.load() == 0 || was_off(registry, profile)) return;
  mark_partial(profile, "the program was still running");
  const Settings& settings = current_settings(registry);
  for (const std::string& output : settings.outputs) {
    if (is_file(output) != settings.has_file) continue;
    const std::string where = claimed(as_own(output, registry), registry);
    const bool was_asked = settings.config.flush_every.count() > 0;
    if (!was_asked && is_stream(full_path(where, registry.origin).c_str())) continue;
    const Status status = send(profile, where, registry, notes_said);
    if (!status) registry.notes.add(output, status.message());
  }
}

/// A main thread can end by `pthread_exit`, after which Linux shows the process as a zombie.
inline bool main_thread_has_ended() noexcept {
  const FileStart status("/proc/self/stat");
  const std::size_t name_end = status.text().rfind(')');
  return name_end == std::string_view::npos || status.text().substr(name_end, 3) == ") Z";
}

inline bool program_has_ended(const Registry& registry) noexcept {
  bool any_thread = false;
  for (const Thread& thread : registry.threads()) any_thread = any_thread || thread.in_use.load();
  return !any_thread && main_thread_has_ended();
}

/// What a background thread does again and again.
struct Chore {
  using Flag = SingleWriter<bool> Registry::*;

  const char* setting;
  Flag runs;
  Tick (*period)(const Registry&);  // In nanoseconds; 0 if it is not wanted.
  void (*run)(Registry&, Interval since_last);
};

/// Seconds between a rank's flushes, unless the user has set them. Ranks differ a little, so that
/// they do not write at once. In a large job only a thousand keep to the minute, and the others
/// together write 50 files a second.
inline double usual_flush_period(Rank rank) noexcept {
  const std::uint64_t ranks = rank.count ? *rank.count : 1;
  const bool keeps_minute = rank.number % (ranks / 1000 + 1) == 0;
  const double longest = keeps_minute ? 55 : std::max(55.0, to_double(ranks) / 35);
  return longest * (1 - to_double(mix(rank.number, 1) % 1024) / 2048);
}

inline Tick flush_period(const Registry& registry) noexcept {
  const Settings& settings = *registry.settings.load();
  if (settings.config.flush_every.count() >= 0)
    return static_cast<Tick>(settings.config.flush_every.count());
  const bool is_wanted = settings.has_file && settings.config.rescue && settings.filter.enable;
  return is_wanted ? static_cast<Tick>(1e9 * usual_flush_period(registry.rank)) : 0;
}

inline void flush_partial(Registry& registry, Interval) noexcept {
  run_guarded([&] { write_partial_profile(registry); });
}

/// At random, so that the watcher cannot fall into step with the program.
inline Tick next_look(const Registry& registry) noexcept {
  if (!registry.settings.load()->filter.sampling) return 0;
  const Tick mean = watch_period(registry);
  return mean / 2 + mix(monotonic_nanoseconds(), 1) % mean;
}

inline constexpr Chore chores[] = {
    {"PERFSCOPE_FLUSH_EVERY", &Registry::flusher_runs, &flush_period, &flush_partial},
    {"PERFSCOPE_SAMPLING", &Registry::watcher_runs, &next_look, &look_at_threads}};

/// It ends once the program's threads have, or it would keep the process alive.
inline void* repeat(void* own) noexcept {
  const Chore& chore = *static_cast<const Chore*>(own);
  Registry& registry = *module_registry.load();
  constexpr Tick longest_nap = 250'000'000;
  const auto period = [&] { return program_has_ended(registry) ? 0 : chore.period(registry); };
  Interval since_last{0, registry.timebase.now()};
  do {
    for (Tick slept = 0, wanted = 0; (wanted = period()) > 0;) {
      const Tick left = Interval{slept, wanted}.length();
      const timespec nap{0, static_cast<long>(left < longest_nap ? left : longest_nap)};
      nanosleep(&nap, nullptr);
      slept = left > longest_nap ? slept + longest_nap : 0;
      if (slept > 0) continue;
      since_last = {since_last.end, registry.timebase.now()};
      chore.run(registry, since_last);
    }
    (registry.*chore.runs).store(false);
  } while (period() > 0 && (registry.*chore.runs).compare_exchange(false, true));
  return nullptr;
}

inline void start(const Chore& chore, Registry& registry) noexcept {
  if (chore.period(registry) == 0 || !(registry.*chore.runs).compare_exchange(false, true)) return;
  pthread_t thread{};
  if (start_thread(thread, &repeat, const_cast<Chore*>(&chore))) {
    const KeepErrno keep_errno;
    pthread_setname_np(thread, own_thread_name);
    pthread_detach(thread);
    return;
  }
  run_guarded([&] {
    registry.notes.add(chore.setting,
                       concatenate(chore.setting, " is ignored: no thread can be started."), true);
  });
  (registry.*chore.runs).store(false);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
