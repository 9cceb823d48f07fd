// Where a command's result goes, and in which formats.
#ifndef PERFSCOPE_TOOLS_SUPPORT_OUTPUTS_HPP
#define PERFSCOPE_TOOLS_SUPPORT_OUTPUTS_HPP

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <functional>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "command.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace perfscope::tool {

/// A stream, with the width and colours of the terminal that it goes to.
struct Sink : detail::Stream {
  explicit Sink(int descriptor) : Stream(descriptor), layout(detail::layout_for(descriptor)) {
    layout.has_colour = is_terminal(descriptor) && detail::environment("NO_COLOR").empty();
  }

  detail::TextLayout layout;
};

template <class Result>
class Outputs {
 public:
  struct Format {
    Format(std::string_view suffix, void (*writer)(const Result&, Sink&))
        : extension(suffix), write(writer) {}

    std::string_view extension;
    std::function<void(const Result&, Sink&)> write;
    /// For a format with no `write`, which is not one stream of bytes.
    std::function<Status(const Result&, const std::string& path)> save;
  };

  /// The first format is the default.
  explicit Outputs(std::vector<Format> formats) : formats_(std::move(formats)) {}

  Option path_option() {
    return {"-o,--output", "FILE", "Write a file, in the format of its extension; may be repeated",
            &paths_};
  }
  Option format_option() {
    Words names;
    for (const Format& format : formats_) {
      if (format.write) names.emplace_back(format.extension.substr(1));
    }
    return {"--format", "NAME", "Print as " + join_words(names, ", "), &printed_, false, names};
  }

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
      const Format& format = format_of(path);
      if (format.save) {
        insist(format.save(result, path));
        continue;
      }
      detail::AtomicFile file;
      insist(detail::outcome(file.open(path), path));
      insist(detail::outcome(send(result, format, file.descriptor()), path));
      insist(detail::outcome(file.commit(), path));
    }
    const int error = prints() ? send(result, printed_format(), STDOUT_FILENO) : 0;
    if (error != EPIPE)
      insist(detail::outcome(error, "stdout"));  // A reader such as `head` may stop early.
  }

 private:
  static int send(const Result& result, const Format& format, int descriptor) {
    Sink out(descriptor);
    format.write(result, out);
    return out.finish();
  }

  static void insist(const Status& status) {
    if (!status) throw Error(status.message());
  }

  [[nodiscard]] std::string format_names() const {
    Words names;
    for (const Format& format : formats_) names.emplace_back(format.extension.substr(1));
    return join_words(names, ", ");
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
      if (!printed_.empty() && !detail::iequals(printed_, format.extension.substr(1))) continue;
      if (!format.write) fail("{} cannot be printed. Use --output.", printed_);
      return format;
    }
    fail("--format takes one of {}, not {}.", format_names(), detail::quoted(printed_));
  }

  std::vector<Format> formats_;
  Words paths_;
  std::string printed_;
};

}  // namespace perfscope::tool

#endif
