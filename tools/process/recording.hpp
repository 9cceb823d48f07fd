// What `run` and `compare` share: the settings of the programs that they start.
#ifndef PERFSCOPE_TOOLS_PROCESS_RECORDING_HPP
#define PERFSCOPE_TOOLS_PROCESS_RECORDING_HPP

#include <cstdint>
#include <filesystem>
#include <optional>
#include <perfscope/detail/config/variables.hpp>
#include <string>
#include <vector>

#include "command.hpp"
#include "input/runs.hpp"
#include "process/child.hpp"
#include "process/collection.hpp"
#include "process/cores.hpp"
#include "process/plugins.hpp"

namespace perfscope::tool {

class Recording {
 public:
  void add_options(std::vector<Option>& options) {
    options.insert(
        options.end(),
        {{"--exclude", "PATTERNS", "Do not record regions with these names; * and ? are wild",
          &exclude_},
         {"--max-depth", "N", "Do not record regions below this level", &max_depth_},
         {"--counters", "EVENTS", "PAPI events to count, with commas between", &counters_},
         {"--sampling", "", "Time only a share of the calls of hot, short regions", &sampling_},
         {"--values", "", "Inspect the content of transfers for waste", &values_},
         {"--flush-every", "PERIOD", "Rewrite the outputs this often, such as 30s", &flush_every_},
         {"--metadata", "KEY=VALUE", "Label the profile, as in grid=512; may be repeated",
          &metadata_},
         {"--no-stacks", "", "Do not sample call stacks", &no_stacks_},
         {"--heap", "", "Count each region's allocations", &heap_},
         {"--plugins", "NAMES", "auto (the default), none, or a list such as stacks,mpi",
          &plugins_}});
  }

  /// Sets the variables, which all programs started from now on inherit.
  void prepare(const Words& command) const {
    if (max_depth_ == 0U) fail("--max-depth must be at least 1.");
    if (Config config; !flush_every_.empty() && !detail::read_flush_every(config, flush_every_))
      fail("--flush-every takes a period such as 500ms, 30s or 5m, not {}.",
           detail::quoted(flush_every_));
    set_metadata();
    offer_runtime();
    load_plugins(plugins_, !no_stacks_, heap_, command);
    if (const std::string cores = no_stacks_ ? "" : efficiency_cores(); !cores.empty())
      set_variable("PERFSCOPE_RUN_EFFICIENCY_CORES", cores);
    if (!exclude_.empty()) set_variable("PERFSCOPE_EXCLUDE", exclude_);
    if (max_depth_) set_variable("PERFSCOPE_MAX_DEPTH", std::to_string(*max_depth_));
    if (!counters_.empty()) set_variable("PERFSCOPE_COUNTERS", counters_);
    if (sampling_) set_variable("PERFSCOPE_SAMPLING", "auto");
    if (values_) set_variable("PERFSCOPE_VALUES", "1");
    if (!flush_every_.empty()) set_variable("PERFSCOPE_FLUSH_EVERY", flush_every_);
  }

 private:
  /// After those of the environment, so that they win.
  void set_metadata() const {
    if (metadata_.empty()) return;
    std::string all(detail::environment("PERFSCOPE_METADATA"));
    for (const std::string& pairs : metadata_) {
      if (pairs.find('=') >= pairs.find(',') ||
          detail::trim(pairs.substr(0, pairs.find('='))).empty())
        fail("--metadata takes pairs such as grid=512,solver=cg, not {}.", detail::quoted(pairs));
      all += all.empty() ? pairs : ',' + pairs;
    }
    set_variable("PERFSCOPE_METADATA", all);
  }

  Words metadata_;
  std::string exclude_;
  std::optional<std::uint64_t> max_depth_;
  std::string counters_;
  bool sampling_ = false;
  bool values_ = false;
  bool no_stacks_ = false;
  bool heap_ = false;
  std::string flush_every_;
  std::string plugins_;
};

/// Where the processes of `command` leave their files. Under a launcher that must be a shared
/// folder.
inline std::filesystem::path home_for_parts(const Words& command) {
  return starts_ranks(command) && access(".", W_OK) == 0 ? "."
                                                         : std::filesystem::temp_directory_path();
}

/// Why `command` may have written no profile, and what to try.
inline std::string explain_silence(const Words& command, const Collection& collection) {
  const std::string start = detail::quoted(command.front()) + " wrote no profile. ";
  if (detail::is_disabled_by_environment()) return start + "PERFSCOPE_ENABLE turns recording off.";
  if (collection.has_begun())
    return start +
           "It began to record, and then was killed, replaced itself by exec, or chose other "
           "outputs. --flush-every 1s saves what it has more often.";
  if (detail::environment("LD_PRELOAD").find("libperfscope_stacks") != std::string_view::npos)
    return start +
           "It opened no scope, and it either ended too soon to be sampled or cannot load plugins. "
           "A static "
           "program needs scopes, and <perfscope.hpp> in one file.";
  return start +
         "It opened no scope, and used no MPI, Kokkos or OpenMP runtime that a plugin follows. Add "
         "scopes from <perfscope/scope.hpp>; a static program needs <perfscope.hpp> in one file.";
}

/// A folder with a profile for each of several runs, as `diff` reads them.
class RunFolder {
 public:
  explicit RunFolder(const std::string& path) : path_(std::filesystem::absolute(path)) {
    std::filesystem::create_directories(path_);
    if (!files_in(path_).empty())
      reject_file(path,
                  "it already holds profiles, which would be mixed with the new ones; remove them "
                  "or choose another folder");
  }

  /// Returns the wait status. If the run went well its profile is kept, as `latest()`.
  int record(Supervisor& supervisor, const Words& command, const std::string& log = {}) {
    const Collection collection(home_for_parts(command));
    set_variable("PERFSCOPE_OUTPUT", collection.output());
    const int status = supervisor.run(command, log);
    if (status != 0 || supervisor.is_stopping()) return status;  // It would look like a fast run.
    const std::optional<Profile> profile = collection.profile(status);
    if (!profile) throw Error(explain_silence(command, collection));
    ++count_;
    const Status saved = save(*profile, *detail::Formats().of(".json"), latest());
    if (!saved) throw Error(saved.message());
    return status;
  }

  [[nodiscard]] std::string latest() const {
    return fmt::format("{}/run-{:04}.json", path_, count_);
  }

  void discard_latest() {
    std::filesystem::remove(latest());
    --count_;
  }

 private:
  std::string path_;
  std::uint64_t count_ = 0;
};

}  // namespace perfscope::tool

#endif
