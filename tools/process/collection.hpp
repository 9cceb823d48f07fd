// Gathers what the processes of one run write, and makes one profile of it.

#ifndef PERFSCOPE_TOOLS_PROCESS_COLLECTION_HPP
#define PERFSCOPE_TOOLS_PROCESS_COLLECTION_HPP

#include <sys/wait.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "analysis.hpp"
#include "input/runs.hpp"
#include "process/child.hpp"
#include "support/scratch_folder.hpp"

namespace perfscope::tool {

/// So that PERFSCOPE_OUTPUT takes no part of it for a placeholder.
inline std::string literal_path(std::string_view path) {
  std::string escaped;
  for (const char c : path) escaped.append(c == '%' ? 2 : 1, c);
  return escaped;
}

class Collection {
 public:
  /// Ranks on other hosts must be able to write in `home`.
  explicit Collection(const std::filesystem::path& home) : folder_(home) {
    if (folder_.path.find(',') != std::string::npos)
      reject_file(folder_.path, "PERFSCOPE_OUTPUT cannot hold a path with a comma");
    std::ofstream(mark()).close();
    set_variable("PERFSCOPE_RUN_MARK", mark());
  }

  /// The output that gives each process, and each job, a file here.
  [[nodiscard]] std::string output(std::string_view extension = ".json") const {
    return fmt::format("{}/%p{}", literal_path(folder_.path), extension);
  }

  /// Has any process opened a scope? It then removes the mark.
  [[nodiscard]] bool has_begun() const { return !std::filesystem::exists(mark()); }

  [[nodiscard]] Words timelines() const { return files_in(folder_.path, true); }

  /// Since the last call.
  bool has_changed() {
    const auto latest = std::filesystem::last_write_time(folder_.path);
    return std::exchange(seen_, latest) != latest;
  }

  /// Empty if no process has written one. `status` is the command's, unless it is still running.
  [[nodiscard]] std::optional<Profile> profile(std::optional<int> status) const {
    ProcessTree tree;
    bool lacks_an_end = false;
    read_runs(files_in(folder_.path), Incomplete::accept,
              [&](Profile&& part, const std::string& path) {
                std::error_code removed_since;
                const auto end = std::filesystem::last_write_time(path, removed_since) - start_;
                tree.add(std::move(part), std::chrono::duration<double, std::nano>(end).count());
              });
    if (tree.empty()) return std::nullopt;
    Profile all = std::move(tree).combine([&](Profile& part) {
      const std::string cause = metadata_text(part, "ended_by");
      // That is how a pool ends its idle workers.
      if (status == 0 && cause == "SIGTERM" && part.merged_ranks == 0) {
        mark_whole(part);
        part.notes.emplace_back(
            "SIGTERM ended some of the command's processes. They count up to then.");
      }
      // And that is how shells and many other programs always end.
      if (part.regions.empty() && detail::iequals(cause, "_exit")) mark_whole(part);
      lacks_an_end = lacks_an_end || is_partial(part);
    });
    const bool is_cut_short = !status || WIFSIGNALED(*status);
    if (is_cut_short && !lacks_an_end)
      all.notes.push_back(fmt::format("{}: the command {}.", detail::partial_note,
                                      status ? "died of a signal" : "was still running"));
    if (is_cut_short || lacks_an_end) detail::metadatum(all.metadata, "partial").set(true);
    return all;
  }

 private:
  [[nodiscard]] std::string mark() const { return folder_.path + "/mark"; }

  static void mark_whole(Profile& part) {
    const auto erase_if = [](auto& list, auto is_so) {
      list.erase(std::remove_if(list.begin(), list.end(), is_so), list.end());
    };
    erase_if(part.metadata,
             [](const Metadatum& each) { return each.key == "partial" || each.key == "ended_by"; });
    erase_if(part.notes, [](const std::string& note) {
      return note.rfind(detail::partial_note, 0) == 0 ||
             note.rfind(detail::open_region_note, 0) == 0;
    });
  }

  ScratchFolder folder_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  std::filesystem::file_time_type seen_;
};

}  // namespace perfscope::tool

#endif
