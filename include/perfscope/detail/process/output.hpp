// Sends a profile to one destination.

#ifndef PERFSCOPE_DETAIL_PROCESS_OUTPUT_HPP
#define PERFSCOPE_DETAIL_PROCESS_OUTPUT_HPP

#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/base/status.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/exporters/formats.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

// From the path that the user gave to the one that is written.

/// Ranks on different hosts can have the same pid.
inline bool tells_ranks_apart(std::string_view path) noexcept {
  return has_placeholder(path, 'r') || (has_placeholder(path, 'p') && has_placeholder(path, 'h'));
}

/// Adds the placeholders that keep ranks and forked children from overwriting each other.
inline std::string own_path(std::string_view path, const Registry& registry) {
  const Origin& origin = registry.origin;
  const std::size_t extension = path.size() - formats_of(registry).of(path)->extension.size();
  Text own;
  own << path.substr(0, extension);
  if (origin.rank().count != 1U && !tells_ranks_apart(path)) own << ".%r";
  if (getpid() != origin.pid && !has_placeholder(path, 'p')) own << ".%p";
  if (origin.is_second_build) own << "." PERFSCOPE_QUOTE(PERFSCOPE_ABI);
  return (own << path.substr(extension)).take();
}

/// Fills in the placeholders, and starts a relative path at the directory of start-up.
inline std::string full_path(std::string_view path, const Origin& origin) {
  Text full;
  // A shell leaves a tilde alone after a comma, and in quotes.
  if (const std::string_view home = environment("HOME");
      path.substr(0, 2) == "~/" && !home.empty()) {
    full << home;
    path.remove_prefix(1);
  } else if (path.front() != '/' && origin.directory[0] != '\0') {
    full << origin.directory << '/';
  }
  for (std::size_t i = 0; i < path.size(); ++i) {
    switch (path[i] == '%' && i + 1 < path.size() ? path[++i] : '\0') {
      case 'r': full << origin.rank().number; break;
      case 'p': full << getpid(); break;
      case 'h': full << host_name(); break;
      case '\0':
      case '%': full << path[i]; break;
      default: full << '%' << path[i];
    }
  }
  return full.take();
}

/// `where`, unless that file is another process's. The registry's `delivery` must be held.
inline std::string claimed(std::string where, Registry& registry) {
  if (!is_file(where) || registry.claims.claim(full_path(where, registry.origin))) return where;
  const std::string_view taken = where;
  const std::size_t extension = taken.size() - formats_of(registry).of(taken)->extension.size();
  std::string own = concatenate(taken.substr(0, extension), ".%h-%p", taken.substr(extension));
  registry.notes.add(
      taken,
      concatenate("Another process has ", printable(full_path(taken, registry.origin)),
                  ", so this one writes ", printable(full_path(own, registry.origin)), '.'),
      true);
  return own;
}

/// `notes_said` is how many of the profile's notes stderr has shown already.
inline Status send(const Profile& profile, std::string_view where, Registry& registry,
                   std::size_t notes_said) {
  if (is_nowhere(where)) return {};
  // What the program has printed comes first. One that is dying would never have flushed it.
  const bool follows_stdout =
      !is_file(where) || is_stream(full_path(where, registry.origin).c_str());
  if (follows_stdout && registry.ending_thread.load() == 0) std::fflush(stdout);
  if (iequals(where, "stderr")) return print_report(profile, STDERR_FILENO, notes_said);
  if (iequals(where, "stdout")) return print_report(profile, STDOUT_FILENO, 0);
  const Formats formats = formats_of(registry);
  const Format* const format = formats.of(where);
  if (format == nullptr) {
    return Status::failure(concatenate("Cannot write ", quoted(where), ": the destination must be ",
                                       formats.accepted(), '.'));
  }
  if (format->is_timeline && !profile.timeline) {
    return Status::failure(
        concatenate("Cannot write ", quoted(where),
                    ": a timeline is kept only while PERFSCOPE_OUTPUT names a trace."));
  }
  const std::string path = full_path(where, registry.origin);
  const Lock lock(registry.delivery);
  registry.claims.expect_write(path);
  Status status = save(profile, *format, path);
  if (status) registry.claims.note_write(path, profile.find_metadata<bool>("partial") == nullptr);
  return status;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
