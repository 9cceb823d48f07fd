// Writes the one profile of a run's processes to the outputs that the user named.

#ifndef PERFSCOPE_TOOLS_PROCESS_RUN_OUTPUTS_HPP
#define PERFSCOPE_TOOLS_PROCESS_RUN_OUTPUTS_HPP

#include <fmt/ranges.h>

#include <optional>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/os/claims.hpp>
#include <perfscope/exporters/formats.hpp>
#include <string>

#include "process/collection.hpp"
#include "process/programs.hpp"

namespace perfscope::tool {

class RunOutputs {
 public:
  /// Points the processes at `collection`. An output with a placeholder stays theirs to write.
  RunOutputs(const Words& outputs, const Collection& collection) : collection_(collection) {
    Words theirs;
    for (const std::string& output : outputs) {
      if (detail::is_nowhere(output) || !formats_.accepts(output) || has_placeholder(output)) {
        theirs.push_back(output);
      } else {
        outputs_.push_back(detail::is_file(output) ? claim(path_of(output)) : output);
      }
    }
    leaves_some_ = !theirs.empty() || outputs.empty();
    if (outputs.empty()) {
      outputs_ = {"stderr"};
      set_variable("PERFSCOPE_RUN_OUTPUT", collection.output());
      return;
    }
    if (!outputs_.empty()) theirs.push_back(collection.output());
    if (std::any_of(outputs_.begin(), outputs_.end(), is_timeline))
      theirs.push_back(collection.output(timeline_extension));
    set_variable("PERFSCOPE_OUTPUT", fmt::format("{}", fmt::join(theirs, ",")));
  }

  /// `status` is empty while the command runs, and streams then get a report only if `is_asked`.
  /// False if nothing has been recorded.
  bool write(std::optional<int> status, bool is_asked) {
    const bool has_file = std::any_of(outputs_.begin(), outputs_.end(), detail::is_file);
    if (!status && !has_file && !is_asked) return true;
    const std::optional<Profile> profile = collection_.profile(status);
    if (!profile) return leaves_some_ && collection_.has_begun();
    bool has_failed = false;
    bool has_printed = false;
    for (std::string& output : outputs_) {
      const bool is_file = detail::is_file(output);
      if (!status &&
          (is_file != has_file || (is_file && !is_asked && detail::is_stream(output.c_str()))))
        continue;
      const Status written = is_file ? save(*profile, output) : print(*profile, output);
      has_printed = has_printed || detail::iequals(output, "stderr");
      if (written || !status) continue;
      detail::log_line(written.message());
      has_failed = true;
    }
    if (has_failed && !has_printed) static_cast<void>(print(*profile, "stderr"));
    return true;
  }

 private:
  static bool has_placeholder(std::string_view output) {
    return detail::has_placeholder(output, 'r') || detail::has_placeholder(output, 'p') ||
           detail::has_placeholder(output, 'h');
  }

  static std::string path_of(std::string_view output) {
    std::string path;
    if (const std::string_view home = detail::environment("HOME");
        output.substr(0, 2) == "~/" && !home.empty()) {
      path = home;
      output.remove_prefix(1);
    }
    for (std::size_t i = 0; i < output.size(); ++i)
      path += output[output.substr(i, 2) == "%%" ? ++i : i];
    return path;
  }

  std::string claim(const std::string& path) {
    if (claims_.claim(path)) return path;
    const std::size_t extension = path.size() - formats_.of(path)->extension.size();
    std::string own = fmt::format("{}.{}-{}{}", path.substr(0, extension), detail::host_name(),
                                  getpid(), path.substr(extension));
    detail::log_line(fmt::format("Another process has {}, so this one writes {}.",
                                 detail::printable(path), detail::printable(own)));
    return own;
  }

  Status save(const Profile& profile, std::string& path) {
    path = claim(path);
    Status status =
        is_timeline(path) ? save_timelines(path) : detail::save(profile, *formats_.of(path), path);
    if (status) claims_.note_write(path, !is_partial(profile));
    return status;
  }

  [[nodiscard]] Status save_timelines(const std::string& path) const {
    const Words parts = collection_.timelines();
    return detail::save_stream(path, [&parts](detail::Stream& out) {
      if (parts.size() == 1) {
        out << start_of(parts[0], std::filesystem::file_size(parts[0]));
      } else {
        join_timelines(parts, out);
      }
    });
  }

  static Status print(const Profile& profile, const std::string& stream) {
    const int descriptor = detail::iequals(stream, "stdout") ? STDOUT_FILENO : STDERR_FILENO;
    return detail::print_report(profile, descriptor, 0);
  }

  const Collection& collection_;
  const detail::Formats formats_;
  Words outputs_;
  bool leaves_some_ = false;  // The processes may write outputs of their own.
  detail::Claims claims_;
};

}  // namespace perfscope::tool

#endif
