// From the files and folders that a user names to profiles of whole runs.
#ifndef PERFSCOPE_TOOLS_INPUT_RUNS_HPP
#define PERFSCOPE_TOOLS_INPUT_RUNS_HPP

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/backends/cpu/symbols.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/labels.hpp>
#include <set>
#include <string>
#include <utility>

#include "analysis.hpp"
#include "command.hpp"
#include "input/job.hpp"
#include "input/json.hpp"
#include "process/plugins.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {

inline constexpr std::string_view timeline_extension = ".trace.json";

/// One of perfscope's own, and not PyTorch's.
inline bool is_timeline(const std::string& path) {
  return detail::iends_with(path, timeline_extension) &&
         !detail::iends_with(path, ".pt.trace.json");
}

/// Is it the output of a subcommand such as `diff`? Those files start with a "format" key.
inline bool is_result(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string start(32, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return detail::matches(R"({*"format":*"perfscope-*)", start);
}

/// The profiles in a folder, or else its timelines, by name.
inline Words files_in(const std::string& folder, bool timelines = false,
                      const std::string& extension = ".json") {
  Words files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.front() != '.' &&
        (detail::iends_with(name, extension) || detail::iends_with(name, extension + ".gz")) &&
        is_timeline(name) == timelines && !is_result(entry.path())) {
      files.push_back(entry.path());
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// A run often writes both formats, and must not count twice. JSON holds more.
inline Words profiles_in(const std::string& folder) {
  const Words json = files_in(folder);
  const Words cali = files_in(folder, false, ".cali");
  const auto has_json = [&json](const std::string& file) {
    return std::binary_search(json.begin(), json.end(),
                              std::filesystem::path(file).replace_extension(".json").native());
  };
  static std::set<std::string> told;
  if (!json.empty() && !std::all_of(cali.begin(), cali.end(), has_json) &&
      told.insert(folder).second)
    detail::log_line(detail::printable(folder) +
                     " holds .json profiles, so its .cali files are left out.");
  return json.empty() ? cali : json;
}

/// A job that was not merged leaves "run.0.json" and so on in the place of "run.json".
inline Words file_or_its_ranks(const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::absolute(path).parent_path();
  std::error_code unreadable;
  if (fs::exists(path, unreadable) || !fs::is_directory(folder, unreadable) || path == "-")
    return {path};
  const std::string stem = fs::path(path).stem().native() + '.';
  Words ranks;
  for (const std::string& file :
       files_in(folder, false, detail::iends_with(path, ".cali") ? ".cali" : ".json")) {
    const std::string name = fs::path(file).stem();
    if (name.rfind(stem, 0) == 0 && detail::parse_count(name.substr(stem.size())))
      ranks.push_back(fs::path(path).replace_filename(fs::path(file).filename()));
  }
  if (ranks.empty() && fs::exists(path + ".old", unreadable))
    reject_file(path,
                "the last run that was to write it did not. The profile of an earlier run has "
                "\".old\" after that name");
  return ranks.empty() ? Words{path} : ranks;
}

/// `paths`, with each folder replaced by the files in it. A pattern such as job.*.json also matches
/// timelines, so beside profiles those are passed over.
inline Words list_files(const Words& paths, bool timelines = false) {
  const bool skips_timelines = !timelines && !std::all_of(paths.begin(), paths.end(), is_timeline);
  Words files;
  for (const std::string& path : paths) {
    if (skips_timelines && is_timeline(path)) continue;
    if (std::error_code other; std::filesystem::is_regular_file(path, other)) {
      files.push_back(path);
      continue;
    }
    const Words found = !std::filesystem::is_directory(path) ? file_or_its_ranks(path)
                        : timelines                          ? files_in(path, true)
                                                             : profiles_in(path);
    if (found.empty())
      reject_file(path, timelines ? "it holds no .trace.json file"
                                  : "it holds no .json profile, and no .cali file");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

using ProfileTaker = std::function<void(Profile&&, const std::string& path)>;

inline void read_each(const Words& files, const ProfileTaker& take) {
  // Otherwise glibc hands each profile's memory back, and the next one faults it in again.
#ifdef M_TRIM_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, 64 << 20);  // NOLINT(concurrency-mt-unsafe)
#endif
  Progress progress;
  std::size_t count = 0;
  for (const std::string& path : files) {
    progress.show(fmt::format("reading {} of {}: {}", ++count, files.size(), path));
    Profile profile = read_profile(path);
    // A process that was killed could not name its functions. The files may still be here.
    if (has_unnamed_code(profile)) {
      static const detail::Symboliser symboliser(find_plugin("symbols"));
      name_code(profile, symboliser);
    }
    take(std::move(profile), path);
  }
}

/// Is it "run.<its pid>.json", beside a "run.json"?
inline bool is_forked_child(const Profile& profile, const std::string& path) {
  const std::string suffix = '.' + metadata_text(profile, "pid") + ".json";
  return detail::iends_with(path, suffix) &&
         std::filesystem::exists(path.substr(0, path.size() - suffix.size()) + ".json");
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
  std::map<Key, std::pair<Job, std::string>> unfinished;
  read_each(files, [&](Profile&& profile, const std::string& path) {
    if (is_forked_child(profile, path))
      return detail::log_line(detail::printable(path) +
                              " is a forked child's profile, and is left out.");
    if (incomplete == Incomplete::refuse && is_partial(profile))
      reject_file(path, "it is partial, as the program had not ended when it was written");
    const std::string job = job_of(profile);
    if (profile.merged_ranks > 0 || job.empty()) return take(std::move(profile), path);

    const std::string ranks = metadata_text(profile, "ranks");
    const std::size_t number = files_of_rank[{job, metadata_text(profile, "rank")}]++;
    const auto run = unfinished.try_emplace({job, std::to_string(number)}, Job{}, path).first;
    run->second.first.add(std::move(profile));
    if (std::to_string(run->second.first.ranks()) != ranks) return;
    take(merge(std::move(run->second.first).finish(), {}), run->second.second);
    unfinished.erase(run);
  });
  for (auto& [key, run] : unfinished) take(merge(std::move(run.first).finish(), {}), run.second);
}

}  // namespace perfscope::tool

#endif
