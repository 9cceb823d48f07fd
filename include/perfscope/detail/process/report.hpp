// Takes the process's profile and delivers it to the configured outputs.

#ifndef PERFSCOPE_DETAIL_PROCESS_REPORT_HPP
#define PERFSCOPE_DETAIL_PROCESS_REPORT_HPP

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/config/variables.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/output.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/snapshot/snapshot.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/labels.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/topics/counters.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

// What every profile says about its run. Arguments and the environment can hold secrets, and stay
// out.

inline void add_count(std::vector<Metadatum>& metadata, const char* key, std::uint64_t count) {
  metadatum(metadata, key).set(count);
}

/// Enough to tell runs apart, and too little to give a secret away.
inline std::string arguments_hash() {
  const FileStart command("/proc/self/cmdline");
  const std::size_t end_of_name = command.text().find('\0');
  if (end_of_name == std::string_view::npos) return {};
  const std::uint64_t whole = mix(hash(command.text().substr(end_of_name)), 1);
  return Text().hex({reinterpret_cast<const char*>(&whole), 2}).take();
}

inline void describe_run(const Registry& registry, std::vector<Metadatum>& metadata) {
  add_default(metadata, "program", program_invocation_short_name);
  add_default(metadata, "arguments_hash", arguments_hash());
  add_default(metadata, "build_id", Text().hex(registry.origin.build_id).view());
  add_default(metadata, "start_time", registry.origin.time);
  add_default(metadata, "host", host_name());
  add_default(metadata, "cpu", cpu_name());
#ifdef __clang__
  add_default(metadata, "compiler", __VERSION__);
#else
  add_default(metadata, "compiler", "GCC " __VERSION__);
#endif
  add_default(metadata, "perfscope_version", PERFSCOPE_VERSION);
  add_count(metadata, "pid", static_cast<std::uint64_t>(getpid()));
  add_count(metadata, "threads", registry.threads_seen.load() + unseen_threads(registry));
  const Rank rank = registry.origin.rank();
  add_count(metadata, "rank", rank.number);
  if (rank.count) add_count(metadata, "ranks", *rank.count);
  add_default(metadata, "job_id", launcher_job_id());
  add_default(metadata, "launch_id", launch_id());
}

/// A comma ends a value only if a key follows, so "grid=4,4,2" is one pair. A value is a number
/// only if that is written back the same, so "007" and "1.10" stay text.
inline void add_outside_metadata(std::vector<Metadatum>& metadata, Notes& notes) {
  for (std::string_view rest = environment("PERFSCOPE_METADATA"); !rest.empty();) {
    while (!rest.empty() && rest.back() == ',') rest.remove_suffix(1);
    const std::size_t next = rest.find('=', rest.find(','));
    std::string_view pair = rest.substr(0, next < rest.size() ? rest.rfind(',', next) : next);
    rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
    if (!matches("?*=*", pair) || pair[0] == '=') {
      const char* const problem = "PERFSCOPE_METADATA takes pairs such as grid=512,solver=cg, not ";
      if (!pair.empty()) notes.add(pair, concatenate(problem, quoted(pair), '.'), true);
      continue;
    }
    Value& value = metadatum(metadata, take_item(pair, '='));
    const std::string text = concatenate(trim(pair));
    const std::int64_t whole = std::strtoll(text.c_str(), nullptr, 10);
    const double real = std::strtod(text.c_str(), nullptr);
    concatenate(whole) == text ? value.set(whole) : value.set(text);
    if (matches("*?.?*", text) && concatenate(real) == text) value.set(real);
  }
}

/// Short enough for a string to hold without allocating.
inline Status out_of_memory() noexcept { return Status::failure("Out of memory."); }

/// The events that were asked for, if PAPI is not built in. That is checked late, since a plugin
/// could still have brought it.
inline std::vector<std::string> uncountable_events(Registry& registry) {
  if (registry.extension(counting_extension) != nullptr) return {};
  std::vector<std::string> events = counter_list(current_settings(registry).config.counters);
  for (const std::string& event : events) {
    refuse_counter(registry.notes, event,
                   "PAPI is not built in; use -DPERFSCOPE_WITH_PAPI and -lpapi");
  }
  return events;
}

inline constexpr const char* missing_inspection =
    "PERFSCOPE_VALUES is ignored: the values component is not built in; use "
    "-DPERFSCOPE_WITH_VALUES and -lxxhash.";

/// If the process is dying on another thread, this one must not end it otherwise, or be in the way.
inline void stand_by(Registry& registry) noexcept {
  const long ending = registry.ending_thread.load();
  if (ending == 0 || ending == this_thread_id()) return;
  pthread_mutex_unlock(&registry.mutex);  // Which does nothing unless this thread holds it.
  pthread_mutex_unlock(&registry.delivery);
  for (;;) pause();
}

/// Returns how many of the profile's notes were said on stderr when they arose. Those come first.
inline std::size_t take_profile(Registry& registry, Profile& profile, const Node* top = nullptr) {
  const std::vector<std::string> uncounted = uncountable_events(registry);
  const Settings& settings = current_settings(registry);
  if (settings.config.values && registry.extension(inspecting_extension) == nullptr)
    registry.notes.add("PERFSCOPE_VALUES", missing_inspection, true);
  add_outside_metadata(profile.metadata, registry.notes);  // So that its notes are among these.
  for (const std::string& problem : settings.problems)
    profile.notes.push_back(concatenate(problem));
  const std::size_t problems = profile.notes.size();
  registry.notes.copy_to(profile.notes);
  const std::size_t notes_said = registry.notes.is_held.load() ? problems : profile.notes.size();
  describe_run(registry, profile.metadata);

  if (SystemCounts now{}; now.read())
    profile.peak_memory_bytes = now.values[SystemCounts::peak_bytes];
  if (const SchedulerTimes main(SchedulerTimes::main_thread); main.running > 0) {
    profile.preempted_share = to_double(main.preempted) / to_double(main.running + main.preempted);
    const Interval waited{registry.preempted_before_epoch.load(), main.preempted};
    if (top == nullptr) profile.preempted = Duration(static_cast<Duration::rep>(waited.length()));
  }
  const Lock lock(registry.mutex);
  stand_by(registry);
  for (const Metadatum& each : registry.metadata)
    metadatum(profile.metadata, each.key) = each.value;
  Snapshot(registry, top).take(profile);
  add_outside_metadata(profile.metadata, registry.notes);  // It wins over all others.
  for (std::size_t i = 0; !uncounted.empty() && i < profile.regions.size(); ++i)
    list_counters(profile.regions[i], uncounted);
  if (profile.timeline && profile.timeline->dropped > 0) {
    profile.notes.push_back(concatenate(
        "The timeline lacks ", profile.timeline->dropped,
        " calls, because it was full or sampling left them untimed. The statistics include them."));
  }
  return notes_said;
}

/// `cause` completes a sentence. The notes also name the innermost open regions, up to a few.
inline void mark_partial(Profile& profile, std::string_view cause) {
  metadatum(profile.metadata, "partial").set(true);
  profile.notes.push_back(concatenate(partial_note, ": ", cause, '.'));
  constexpr int most = 4;
  int named = 0;
  Array<bool> has_open_child(profile.regions.size());
  for (std::size_t id = profile.regions.size(); id-- > 0;) {
    const Region* region = &profile.regions[id];
    if (region->open_calls == 0 && !has_open_child[id]) continue;
    if (region->parent) has_open_child[*region->parent] = true;
    if (has_open_child[id] || ++named > most) continue;
    std::string path = printable(region->name);
    for (int depth = 0; region->parent && depth < 20; ++depth) {
      region = &profile.regions[*region->parent];
      path = concatenate(printable(region->name), " > ", path);
    }
    profile.notes.push_back(concatenate(open_region_note, path, '.'));
  }
}

inline bool was_off(Registry& registry, const Profile& profile) {
  return profile.regions.empty() && !current_settings(registry).filter.enable;
}

/// Keeps the periodic flush from replacing a final profile with a partial one.
inline void stop_flushing(Registry& registry) noexcept {
  const Lock lock(registry.delivery);
  registry.exit_report_begun = true;
}

/// Says where a configured output really goes, which may be "none".
using OutputRouter = std::string (*)(std::string_view output, const Registry&);

/// The router for a process's own profile. Only rank 0 prints on stderr, so that a job does not
/// flood it.
inline std::string as_own(std::string_view output, const Registry& registry) {
  if (is_file(output)) return own_path(output, registry);
  return concatenate(output == "stderr" && registry.origin.rank().number > 0 ? "none" : output);
}

/// The router for a rank that has news of its own.
inline std::string from_any_rank(std::string_view output, const Registry& registry) {
  return output == "stderr" ? concatenate(output) : as_own(output, registry);
}

/// If an output fails, says why and falls back to stderr, so that a long run is not lost.
inline Status deliver(Registry& registry, const Profile& profile, std::size_t notes_said,
                      OutputRouter route = &as_own) {
  // Flushing the program's stdout can raise its SIGPIPE, which must not cost the other outputs.
  const SignalsHeld held(SignalsHeld::of_failed_writes);
  const Lock lock(registry.delivery);
  bool printed = false;
  const auto send_to = [&](std::string_view output, bool is_routed = true) {
    Status sent = out_of_memory();
    run_guarded([&] {
      const std::string where =
          is_routed ? claimed(route(output, registry), registry) : concatenate(output);
      printed = printed || where == "stderr";
      sent = send(profile, where, registry, notes_said);
    });
    return sent;
  };

  Status status;
  for (const std::string& output : current_settings(registry).outputs) {
    if (!is_file(output) && is_empty(profile)) continue;
    Status sent = send_to(output);
    if (sent) continue;
    log_line(sent.message());
    status = std::move(sent);
  }
  if (!status && !printed) send_to("stderr", false);
  return status;
}

/// With stderr as the only output, only rank 0 reports. It says so, even if it recorded nothing.
inline void mention_unseen_ranks(Registry& registry) {
  const Rank rank = registry.origin.rank();
  if (rank.number > 0 || rank.count == 1U || getpid() != registry.origin.pid) return;
  const Settings& settings = current_settings(registry);
  if (!settings.filter.enable || settings.outputs.size() > 1 || settings.outputs[0] != "stderr")
    return;
  log_line(
      "Only rank 0 reports on stderr. PERFSCOPE_OUTPUT=run.json gives a file for each rank, and "
      "libperfscope_mpi.so merges them all at MPI_Finalize.");
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
