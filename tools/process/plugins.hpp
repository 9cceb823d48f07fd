// Finds the plugins, and sets the variables that make a program load them.
#ifndef PERFSCOPE_TOOLS_PROCESS_PLUGINS_HPP
#define PERFSCOPE_TOOLS_PROCESS_PLUGINS_HPP

#include <cstdio>
#include <filesystem>
#include <memory>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

#include "command.hpp"
#include "process/child.hpp"

namespace perfscope::tool {

/// Beside this program, in an install or in the build tree. Empty if it was not built.
inline std::string find_plugin(const std::string& name) {
  const std::filesystem::path home = std::filesystem::canonical("/proc/self/exe").parent_path();
  for (const auto& folder : {home / PERFSCOPE_BIN_TO_LIB, home / ".." / "plugins" / name}) {
    const std::filesystem::path file = folder / ("libperfscope_" + name + ".so");
    if (std::filesystem::exists(file)) return std::filesystem::canonical(file);
  }
  return {};
}

/// The name of the MPI library that a program or plugin loads, or nothing.
inline std::string mpi_library_of(const std::string& program) {
  // The name goes through the environment, so that it needs no quoting.
  set_variable("PERFSCOPE_PROGRAM", program);
  const std::unique_ptr<FILE, int (*)(FILE*)> listing(
      // NOLINTNEXTLINE(cert-env33-c)
      popen(R"sh(file=$(command -v -- "$PERFSCOPE_PROGRAM") && ldd -- "$file" 2>/dev/null)sh", "r"),
      &pclose);
  unsetenv("PERFSCOPE_PROGRAM");  // NOLINT(concurrency-mt-unsafe)
  char name[256];
  while (listing && std::fscanf(listing.get(), "%255s%*[^\n]", name) == 1) {
    for (const std::string_view pattern :
         {"libmpi.so*", "libmpich.so*", "libmpi_gnu*", "libmpi_cray*"}) {
      if (detail::matches(pattern, name)) return name;
    }
  }
  return {};
}

/// Does the program, or one that it is told to launch, use the MPI that `plugin` was built for?
/// Preloading it beside another would crash the program.
inline bool suits_mpi_plugin(const Words& command, const std::string& plugin) {
  for (const std::string& word : command) {
    std::error_code not_a_path;
    const bool is_data =
        std::filesystem::exists(word, not_a_path) && access(word.c_str(), X_OK) != 0;
    const std::string used =
        word.empty() || word.front() == '-' || is_data ? "" : mpi_library_of(word);
    if (used.empty()) continue;
    if (used == mpi_library_of(plugin)) return true;
    detail::log_line(fmt::format(
        "{} uses {}, for which the MPI plugin was not built, so MPI calls are not timed.",
        detail::quoted(word), detail::printable(used)));
    break;
  }
  return false;
}

inline void append_to_variable(const char* name, const std::string& path, const char* separators) {
  if (path.find_first_of(separators) != std::string::npos)
    return detail::log_line(fmt::format("{} is not loaded, since {} cannot hold such a path.",
                                        detail::quoted(path), name));
  const std::string_view earlier = detail::environment(name);
  set_variable(name, earlier.empty() ? path : detail::concatenate(earlier, ':', path));
}

/// Kokkos loads one tool, and aborts if its old and new variables differ.
inline void load_kokkos_plugin(const std::string& path, bool was_named) {
  constexpr const char* variables[] = {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};
  for (const char* variable : variables) {
    if (!was_named && !detail::environment(variable).empty()) return;
  }
  for (const char* variable : variables) set_variable(variable, path);
}

/// A program with only the light headers loads it by itself, so other programs pay nothing.
inline void offer_runtime() {
  const std::string path = find_plugin("runtime");
  if (!path.empty()) set_variable("PERFSCOPE_RUNTIME", path);
}

/// `wanted` is a list of names, "none", or empty for those that apply.
inline void load_plugins(const std::string& wanted, const Words& command) {
  const bool was_named = !wanted.empty() && wanted != "auto";
  for (std::string_view rest = was_named ? std::string_view(wanted) : "mpi,kokkos,ompt";
       !rest.empty();) {
    const std::string name(detail::take_item(rest));
    if (name == "none") continue;
    if (name != "kokkos" && name != "ompt" && name != "mpi")
      fail("--plugins takes auto, none, or a list of kokkos, ompt and mpi, not {}.",
           detail::quoted(name));
    const std::string path = find_plugin(name);
    if (path.empty() && was_named)
      fail("The {} plugin was not built or installed with this perfscope.", name);
    if (path.empty()) continue;
    if (name == "kokkos") load_kokkos_plugin(path, was_named);
    if (name == "ompt") append_to_variable("OMP_TOOL_LIBRARIES", path, ":");
    if (name == "mpi" && (was_named || suits_mpi_plugin(command, path)))
      append_to_variable("LD_PRELOAD", path, ": ");
  }
}

}  // namespace perfscope::tool

#endif
