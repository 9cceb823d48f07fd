// Takes the process's profile and delivers it to the configured outputs.

#ifndef PERFSCOPE_DETAIL_PROCESS_REPORT_HPP
#define PERFSCOPE_DETAIL_PROCESS_REPORT_HPP

#include <cstddef>
#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/config/options.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/metadata.hpp>
#include <perfscope/detail/process/output.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/snapshot/snapshot.hpp>
#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/topics/counters.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Short enough for a string to hold without allocating.
inline Status out_of_memory() noexcept { return Status::failure("Out of memory."); }

/// The events that were asked for, if there is nothing to count them. Only now is that certain.
inline std::vector<std::string> uncountable_events(Registry& registry) {
  if (registry.extension(counting_extension) != nullptr) return {};
  std::vector<std::string> events = counter_list(current_settings(registry).config.counters);
  for (const std::string& event : events) {
    refuse_counter(registry.notes, event,
                   "PAPI is not built in; use -DPERFSCOPE_WITH_PAPI and -lpapi");
  }
  return events;
}

inline void note_missing_inspection(Registry& registry) {
  if (!current_settings(registry).config.values) return;
  if (registry.extension(inspecting_extension) != nullptr) return;
  registry.notes.add("PERFSCOPE_VALUES",
                     "PERFSCOPE_VALUES is ignored: the values component is not built in; use "
                     "-DPERFSCOPE_WITH_VALUES and -lxxhash.",
                     true);
}

/// Returns how many of the profile's notes were said on stderr when they arose. Those come first.
inline std::size_t take_profile(Registry& registry, Profile& profile, const Node* top = nullptr) {
  const std::vector<std::string> uncounted = uncountable_events(registry);
  note_missing_inspection(registry);
  for (const std::string& problem : current_settings(registry).problems)
    profile.notes.push_back(concatenate(problem));
  registry.notes.copy_to(profile.notes);
  const std::size_t notes_said = profile.notes.size();
  describe_run(registry, profile.metadata);

  if (SystemCounts now{}; now.read())
    profile.peak_memory_bytes = now.values[SystemCounts::peak_bytes];
  profile.preempted_share = main_threads_preempted_share();
  const Lock lock(registry.mutex);
  for (const Metadatum& each : registry.metadata)
    metadatum(profile.metadata, each.key) = each.value;
  Snapshot(registry, top).take(profile);
  for (std::size_t i = 0; !uncounted.empty() && i < profile.regions.size(); ++i) {
    list_counters(profile.regions[i], uncounted);
  }
  if (profile.timeline && profile.timeline->dropped > 0) {
    profile.notes.push_back(
        concatenate("The timeline lacks ", profile.timeline->dropped,
                    " calls, which were sampled or found it full. The statistics have them all."));
  }
  return notes_said;
}

inline bool was_off(Registry& registry, const Profile& profile) {
  return profile.regions.empty() && !current_settings(registry).filter.enable;
}

/// Keeps the periodic flush from replacing a final profile with a partial one.
inline void stop_flushing(Registry& registry) noexcept {
  const Lock lock(registry.delivery);
  registry.exit_report_begun = true;
}

/// Says where a configured output goes, which may be "none".
using OutputRouter = std::string (*)(std::string_view output, const Registry&);

/// For a process's own profile. Only rank 0 prints it on stderr, or a job would flood that.
inline std::string as_own(std::string_view output, const Registry& registry) {
  if (is_file(output)) return own_path(output, registry);
  return concatenate(output == "stderr" && registry.origin.rank().number > 0 ? "none" : output);
}

/// If an output fails, says why and falls back to stderr, so that a long run is not lost.
inline Status deliver(Registry& registry, const Profile& profile, std::size_t notes_said,
                      OutputRouter route = &as_own) {
  // Flushing the program's stdout can raise its SIGPIPE, which must not cost the other outputs.
  const WriteSignalsHeld held;
  bool printed = false;
  const auto send_to = [&](std::string_view output, bool is_routed = true) {
    Status sent = out_of_memory();
    run_guarded([&] {
      const std::string where = is_routed ? route(output, registry) : concatenate(output);
      printed = printed || where == "stderr";
      sent = send(profile, where, registry, notes_said);
    });
    return sent;
  };

  Status status;
  for (const std::string& output : current_settings(registry).outputs) {
    if (!is_file(output) && profile.regions.empty()) continue;
    Status sent = send_to(output);
    if (sent) continue;
    log_line(sent.message());
    status = std::move(sent);
  }
  if (!status && !printed) send_to("stderr", false);
  return status;
}

/// Rank 0 speaks for the ranks whose only output is stderr, also if it recorded nothing itself.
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
