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
#include "process/overwrite_watch.hpp"
#include "process/plugins.hpp"

namespace perfscope::tool {

/// So that PERFSCOPE_OUTPUT takes no part of it for a placeholder.
inline std::string literal_path(std::string_view path) {
  std::string escaped;
  for (const char c : path) escaped.append(c == '%' ? 2 : 1, c);
  return escaped;
}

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
         {"--plugins", "NAMES", "auto (the default), none, or a list of kokkos, ompt and mpi",
          &plugins_}});
  }

  /// Sets the variables, which all programs started from now on inherit.
  void prepare(const Words& command) const {
    if (max_depth_ == 0U) fail("--max-depth must be at least 1.");
    if (Config config; !flush_every_.empty() && !detail::read_flush_every(config, flush_every_))
      fail("--flush-every takes a period such as 500ms, 30s or 5m, not {}.",
           detail::quoted(flush_every_));
    offer_runtime();
    load_plugins(plugins_, command);
    if (!exclude_.empty()) set_variable("PERFSCOPE_EXCLUDE", exclude_);
    if (max_depth_) set_variable("PERFSCOPE_MAX_DEPTH", std::to_string(*max_depth_));
    if (!counters_.empty()) set_variable("PERFSCOPE_COUNTERS", counters_);
    if (sampling_) set_variable("PERFSCOPE_SAMPLING", "auto");
    if (values_) set_variable("PERFSCOPE_VALUES", "1");
    if (!flush_every_.empty()) set_variable("PERFSCOPE_FLUSH_EVERY", flush_every_);
  }

 private:
  std::string exclude_;
  std::optional<std::uint64_t> max_depth_;
  std::string counters_;
  bool sampling_ = false;
  bool values_ = false;
  std::string flush_every_;
  std::string plugins_;
};

/// A folder with a profile for each of several runs, as `diff` reads them.
class RunFolder {
 public:
  explicit RunFolder(const std::string& path) : path_(std::filesystem::absolute(path)) {
    if (path_.find(',') != std::string::npos)
      reject_file(path_, "PERFSCOPE_OUTPUT cannot hold a path with a comma");
    std::filesystem::create_directories(path_);
    if (!files_in(path_).empty())
      reject_file(path,
                  "it already holds profiles, which would be mixed with the new ones; remove them "
                  "or choose another folder");
    watch_.emplace(path_);
  }

  /// Makes the next program that is started write its profile here.
  void start_run() {
    stem_ = fmt::format("run-{:04}.", ++count_);
    set_variable("PERFSCOPE_OUTPUT", fmt::format("{}/{}json", literal_path(path_), stem_));
  }

  /// What the latest run wrote: one file, or one for each rank.
  [[nodiscard]] Words files_of_run() const {
    Words files;
    for (const std::string& file : files_in(path_)) {
      if (std::filesystem::path(file).filename().native().rfind(stem_, 0) == 0)
        files.push_back(file);
    }
    return files;
  }

  void expect_profile(const Words& command) const {
    if (watch_->saw_any(stem_)) {
      discard_run();
      fail(
          "{} starts several profiled programs, and each overwrites the profile of the one before. "
          "Measure them one at a time, or start all but one with PERFSCOPE_OUTPUT=none.",
          detail::quoted(command.front()));
    }
    if (!files_of_run().empty()) return;
    fail("{} wrote no profile. It needs perfscope's scopes, or a plugin that applies to it.",
         detail::quoted(command.front()));
  }

  void discard_run() const {
    for (const std::string& file : files_of_run()) std::filesystem::remove(file);
  }

 private:
  std::string path_;
  std::string stem_;
  std::uint64_t count_ = 0;
  std::optional<OverwriteWatch> watch_;
};

}  // namespace perfscope::tool

#endif
