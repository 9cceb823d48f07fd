// The formats that a profile is written in, and the destinations that name them.

#ifndef PERFSCOPE_EXPORTERS_FORMATS_HPP
#define PERFSCOPE_EXPORTERS_FORMATS_HPP

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <perfscope/detail/base/array.hpp>
#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

#include "caliper.hpp"
#include "json.hpp"
#include "text.hpp"
#include "trace.hpp"

PERFSCOPE_BEGIN_COLD
namespace detail {

/// `error` is 0 or an errno value.
inline Status outcome(int error, std::string_view where) {
  if (error == 0) return {};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe for the codes that the system returns.
  const char* const cause = std::strerror(error);
  return Status::failure(concatenate("Cannot write ", printable(where), ": ", cause, '.'));
}

inline TextLayout layout_for(int descriptor) noexcept {
  TextLayout layout;
  winsize window{};
  if (ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col >= 40)
    layout.width = window.ws_col;
  layout.longest_name = layout.width - 8;
  return layout;
}

inline Status print_report(const Profile& profile, int descriptor, std::size_t first_note) {
  TextLayout layout = layout_for(descriptor);
  layout.first_note = first_note;
  Stream report(descriptor);
  write_text(profile, layout, report);
  return outcome(report.finish(), descriptor == STDOUT_FILENO ? "stdout" : "stderr");
}

struct Format {
  std::string_view extension;
  /// Null for a format that is not one stream of bytes, such as a folder.
  void (*print)(const Profile&, Stream&);
  /// It needs single calls, so the recorder keeps them. They are not merged: each rank writes a
  /// file.
  bool is_timeline = false;
  /// For a format with no `print`.
  Status (*save)(const Profile&, const std::string& path) = nullptr;
};

/// Writes what `print(stream)` gives to a file, whole or not at all.
template <class Print>
Status save_stream(const std::string& path, Print print) {
  AtomicFile file;
  if (const int error = file.open(path)) return outcome(error, path);
  Stream out(file.descriptor());
  print(out);
  const int error = out.finish();
  return outcome(error != 0 ? error : file.commit(), path);
}

inline Status save(const Profile& profile, const Format& format, const std::string& path) {
  if (format.save != nullptr) return format.save(profile, path);
  return save_stream(path, [&](Stream& out) { format.print(profile, out); });
}

/// Those of the default header. An extension can add one, and the command adds several.
inline constexpr Format built_in_formats[] = {
    {".txt", [](const Profile& profile, Stream& out) { write_text(profile, {}, out); }},
    {".json", &write_json},
    {".cali", &write_caliper},
    {".trace.json", &write_trace, true},
};

inline bool is_nowhere(std::string_view destination) noexcept {
  return iequals(destination, "none") || destination == "/dev/null";
}

inline bool is_file(std::string_view destination) noexcept {
  return !is_nowhere(destination) && !iequals(destination, "stderr") &&
         !iequals(destination, "stdout");
}

inline bool has_placeholder(std::string_view path, char letter) noexcept {
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    if (path[i] == '%' && path[++i] == letter) return true;
  }
  return false;
}

/// The built-in formats, and those that extensions have added.
class Formats {
 public:
  Formats() {
    for (const Format& format : built_in_formats) add(format);
  }

  void add(const Format& format) { formats_.push_back(&format); }

  /// The one with the longest extension that `path` ends in, or null.
  [[nodiscard]] const Format* of(std::string_view path) const noexcept {
    const Format* found = nullptr;
    for (const Format* format : formats_) {
      if (iends_with(path, format->extension) &&
          (found == nullptr || format->extension.size() > found->extension.size()))
        found = format;
    }
    return path.find('\0') == std::string_view::npos ? found : nullptr;
  }

  [[nodiscard]] bool accepts(std::string_view destination) const noexcept {
    return !is_file(destination) || of(destination) != nullptr;
  }

  [[nodiscard]] bool is_timeline(std::string_view destination) const noexcept {
    const Format* const format = of(destination);
    return format != nullptr && format->is_timeline;
  }

  /// What `accepts` takes, in words.
  [[nodiscard]] std::string accepted() const {
    Text text;
    text << "stderr, stdout, none, or a path ending in ";
    for (std::size_t i = 0; i < formats_.size(); ++i)
      text << (i == 0 ? "" : i + 1 < formats_.size() ? ", " : " or ") << formats_[i]->extension;
    return text.take();
  }

 private:
  Array<const Format*> formats_;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
