// Where a command's result goes, and in which formats.
#ifndef PERFSCOPE_TOOLS_SUPPORT_OUTPUTS_HPP
#define PERFSCOPE_TOOLS_SUPPORT_OUTPUTS_HPP

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {

/// A stream that knows what its reader can show.
struct Sink : detail::Stream {
  explicit Sink(int descriptor)
      : Stream(descriptor),
        layout(detail::layout_for(descriptor)),
        has_colour(is_terminal(descriptor) && detail::environment("NO_COLOR").empty()) {}

  detail::TextLayout layout;
  bool has_colour;
};

template <class Result>
class Outputs {
 public:
  struct Format {
    std::string_view extension;
    void (*write)(const Result&, Sink&);
  };

  /// The first format is the default.
  explicit Outputs(std::vector<Format> formats) : formats_(std::move(formats)) {}

  Option path_option() {
    return {"-o,--output", "FILE", "Write a file, in the format of its extension; may be repeated",
            &paths_};
  }
  Option format_option() { return {"--format", "NAME", "Print as " + format_names(), &printed_}; }

  [[nodiscard]] const Words& paths() const { return paths_; }
  [[nodiscard]] bool prints() const { return paths_.empty() || !printed_.empty(); }

  /// The extension of each format that was asked for.
  [[nodiscard]] std::vector<std::string_view> extensions() const {
    std::vector<std::string_view> wanted;
    for (const std::string& path : paths_) wanted.push_back(format_of(path).extension);
    if (prints()) wanted.push_back(printed_format().extension);
    return wanted;
  }

  /// Call it before the work, so that a typing mistake costs no time.
  void check(const Words& inputs) const {
    static_cast<void>(extensions());
    for (const std::string& path : paths_) {
      std::error_code absent;
      for (const std::string& input : inputs) {
        if (std::filesystem::equivalent(path, input, absent))
          reject_file(path, "it is also an input, and is not overwritten");
      }
      if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path()))
        reject_file(path, "its folder does not exist");
    }
  }

  void write(const Result& result) const {
    for (const std::string& path : paths_) {
      Progress progress;
      progress.show("writing " + path);
      detail::AtomicFile draft;
      insist(draft.open(path), path);
      insist(send(result, format_of(path), draft.descriptor()), path);
      insist(draft.commit(), path);
    }
    const int error = prints() ? send(result, printed_format(), STDOUT_FILENO) : 0;
    if (error != EPIPE) insist(error, "stdout");  // As under `| head`.
  }

 private:
  static int send(const Result& result, const Format& format, int descriptor) {
    Sink out(descriptor);
    format.write(result, out);
    return out.finish();
  }

  static void insist(int error, std::string_view where) {
    if (const Status status = detail::outcome(error, where); !status) throw Error(status.message());
  }

  [[nodiscard]] std::string format_names() const {
    std::string names;
    for (const Format& format : formats_)
      names.append(names.empty() ? "" : ", ") += format.extension.substr(1);
    return names;
  }

  [[nodiscard]] const Format& format_of(const std::string& path) const {
    if (path == "-") fail("--output takes a file. To print, use --format with {}.", format_names());
    for (const Format& format : formats_) {
      if (detail::iends_with(path, format.extension)) return format;
    }
    reject_file(path, "the extension must be one of " + format_names());
  }

  [[nodiscard]] const Format& printed_format() const {
    for (const Format& format : formats_) {
      if (printed_.empty() || detail::iequals(printed_, format.extension.substr(1))) return format;
    }
    fail("--format takes one of {}, not {}.", format_names(), detail::quoted(printed_));
  }

  std::vector<Format> formats_;
  Words paths_;
  std::string printed_;
};

}  // namespace perfscope::tool

#endif
