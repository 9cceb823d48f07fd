// From the files and folders that a user names to profiles of whole runs.
#ifndef PERFSCOPE_TOOLS_INPUT_RUNS_HPP
#define PERFSCOPE_TOOLS_INPUT_RUNS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/labels.hpp>
#include <string>
#include <tuple>
#include <utility>

#include "analysis.hpp"
#include "command.hpp"
#include "input/json.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {

inline constexpr std::string_view timeline_extension = ".trace.json";

inline bool is_timeline(const std::string& path) {
  return detail::iends_with(path, timeline_extension);
}

/// Is it the output of a subcommand such as `diff`? Those files start with a "format" key.
inline bool is_result(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string start(32, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return detail::matches(R"({*"format":*"perfscope-*)", start);
}

/// The profiles in a folder, or else its timelines, by name.
inline Words files_in(const std::string& folder, bool timelines = false) {
  Words files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.front() != '.' && detail::iends_with(name, ".json") &&
        is_timeline(name) == timelines && !is_result(entry.path())) {
      files.push_back(entry.path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// `paths`, with each folder replaced by the files in it. A pattern such as job.*.json also matches
/// timelines, so beside profiles those are passed over.
inline Words list_files(const Words& paths, bool timelines = false) {
  const bool skips_timelines = !timelines && !std::all_of(paths.begin(), paths.end(), is_timeline);
  Words files;
  for (const std::string& path : paths) {
    if (skips_timelines && is_timeline(path)) continue;
    const Words found =
        std::filesystem::is_directory(path) ? files_in(path, timelines) : Words{path};
    if (found.empty())
      reject_file(path, timelines ? "it holds no .trace.json file" : "it holds no .json profile");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

using ProfileTaker = std::function<void(Profile&&, const std::string& path)>;

inline void read_each(const Words& files, const ProfileTaker& take) {
  Progress progress;
  std::size_t count = 0;
  for (const std::string& path : files) {
    progress.show(fmt::format("reading {} of {}: {}", ++count, files.size(), path));
    take(read_profile(path), path);
  }
}

/// Is it "run.<its pid>.json", beside a "run.json"?
inline bool is_forked_child(const Profile& profile, const std::string& path) {
  const std::string suffix = '.' + metadata_text(profile, "pid") + ".json";
  return detail::iends_with(path, suffix) &&
         std::filesystem::exists(path.substr(0, path.size() - suffix.size()) + ".json");
}

/// Merging drops metadata that only some ranks have, but keeps their notes.
inline bool is_partial(const Profile& profile) {
  return metadata_text(profile, "partial") == "true" ||
         std::any_of(profile.notes.begin(), profile.notes.end(), [](const std::string& note) {
           return note.find("This profile is partial") != std::string::npos;
         });
}

/// Whether to refuse a run that was cut short or lacks some ranks. It would look faster than it is.
enum class Incomplete : std::uint8_t { accept, refuse };

/// Passes on one profile for each run. The files of a job's ranks are merged: among those with the
/// same job id and size, a rank's nth file belongs to the nth run.
inline void read_runs(const Words& files, Incomplete incomplete, const ProfileTaker& take_run) {
  const auto take = [&](Profile&& run, const std::string& path) {
    const std::optional<std::uint64_t> ranks = detail::metadata_count(run, "ranks");
    if (run.merged_ranks > 0 && ranks && run.merged_ranks < *ranks) {
      const std::string lack =
          fmt::format("its run has the files of only {} of its {} ranks", run.merged_ranks, *ranks);
      if (incomplete == Incomplete::refuse) reject_file(path, lack);
      detail::log_line(fmt::format("{}: {}.", detail::printable(path), lack));
    }
    take_run(std::move(run), path);
  };
  using Key = std::pair<std::string, std::string>;  // A job, and a rank or a run's number.
  std::map<Key, std::size_t> files_of_rank;
  std::map<Key, std::pair<Profile, std::string>> unfinished;
  read_each(files, [&](Profile&& profile, const std::string& path) {
    if (is_forked_child(profile, path))
      return detail::log_line(detail::printable(path) +
                              " is a forked child's profile, and is left out.");
    if (incomplete == Incomplete::refuse && is_partial(profile))
      reject_file(path, "it is partial, as the program had not ended when it was written");
    const std::string rank = metadata_text(profile, "rank");
    const std::string ranks = metadata_text(profile, "ranks");
    if (profile.merged_ranks > 0 || rank.empty() || ranks == "1")
      return take(std::move(profile), path);

    const std::string job = metadata_text(profile, "job_id") + '/' + ranks;
    const auto run =
        unfinished.try_emplace({job, std::to_string(files_of_rank[{job, rank}]++)}, Profile{}, path)
            .first;
    auto& [merged, first_path] = run->second;
    merged = merge(std::move(merged), std::move(profile));
    if (std::to_string(merged.merged_ranks) != ranks) return;
    take(std::move(merged), first_path);
    unfinished.erase(run);
  });
  for (auto& entry : unfinished) {
    auto& [merged, first_path] = entry.second;
    take(std::move(merged), first_path);
  }
}

}  // namespace perfscope::tool

#endif
