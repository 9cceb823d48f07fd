// Finds the plugins, and sets the variables that make a program load them.
#ifndef PERFSCOPE_TOOLS_PROCESS_PLUGINS_HPP
#define PERFSCOPE_TOOLS_PROCESS_PLUGINS_HPP

#include <dlfcn.h>

#include <filesystem>
#include <perfscope/detail/text/code_names.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>

#include "command.hpp"
#include "process/child.hpp"
#include "process/kokkos.hpp"
#include "process/programs.hpp"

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

inline void add_to_variable(const char* name, const std::string& path, const char* separators,
                            bool goes_first = false) {
  if (path.find_first_of(separators) != std::string::npos)
    return detail::log_line(fmt::format("{} is not loaded, since {} cannot hold such a path.",
                                        detail::quoted(path), name));
  const std::string_view earlier = detail::environment(name);
  set_variable(name, earlier.empty() ? path
                     : goes_first    ? detail::concatenate(path, ':', earlier)
                                     : detail::concatenate(earlier, ':', path));
}

/// Kokkos loads one tool, and aborts if its old and new variables differ.
inline void load_kokkos_plugin(const std::string& path, bool was_named, const Words& command) {
  for (const char* variable : kokkos_variables) {
    if (!was_named && !detail::environment(variable).empty()) return;
  }
  const auto [current, old] = kokkos_variables;
  set_variable(current, path);
  if (needs_old_kokkos_variable(command)) return set_variable(old, path);
  unsetenv(old);  // NOLINT(concurrency-mt-unsafe)
}

/// The driver loads it, so other programs pay nothing. It takes only one tool.
inline void load_cupti_plugin(const std::string& path, bool is_expected) {
  const std::string_view earlier = detail::environment("CUDA_INJECTION64_PATH");
  const char* const obstacle =
      !earlier.empty() && earlier != path ? "another tool, such as Nsight, is attached"
      : is_expected && dlopen("libcuda.so.1", RTLD_LAZY) == nullptr ? "there is no NVIDIA driver"
                                                                    : nullptr;
  if (earlier.empty()) set_variable("CUDA_INJECTION64_PATH", path);
  if (obstacle != nullptr && (!detail::launcher_rank() || detail::launcher_rank()->number == 0))
    detail::log_line(fmt::format(
        "The GPU's work is not captured, since {}. GPU scopes are timed with events.", obstacle));
}

/// A program with only the light headers loads it by itself, so other programs pay nothing.
inline void offer_runtime() {
  const std::string path = find_plugin("runtime");
  if (!path.empty()) set_variable("PERFSCOPE_RUNTIME", path);
}

/// The heap plugin must come before an allocator that the user preloads.
inline void preload(const std::string& path) {
  add_to_variable("LD_PRELOAD", path, ": ", detail::base_name(path) == "libperfscope_heap.so");
  // AddressSanitizer would refuse to start, although no plugin stands in its way by default.
  set_variable("ASAN_OPTIONS", detail::concatenate("verify_asan_link_order=0:",
                                                   detail::environment("ASAN_OPTIONS")));
}

/// `wanted` is a list of names, "none", or empty for those that apply.
inline void load_plugins(const std::string& wanted, bool samples_stacks, bool follows_heap,
                         const Words& command) {
  const bool was_named = !wanted.empty() && wanted != "auto";
  constexpr std::string_view all = "stacks, io, gomp, mpi, kokkos, ompt, cupti, rocprofiler, heap";
  const std::string list = detail::concatenate(
      was_named ? wanted : all.substr(0, all.find(", rocprofiler")), follows_heap ? ",heap" : "");
  Words preloads;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string name(detail::take_item(rest));
    if (name == "none" || (name == "stacks" && !samples_stacks)) continue;
    if (detail::concatenate(", ", all, ", ").find(", " + name + ", ") == std::string::npos)
      fail("--plugins takes auto, none, or a list from {}; not {}.", all, detail::quoted(name));
    const std::string path = find_plugin(name);
    if (path.empty() && (was_named || name == "heap"))
      fail("The {} plugin was not built or installed with this perfscope.", name);
    if (path.empty()) continue;
    if (name == "kokkos") {
      load_kokkos_plugin(path, was_named, command);
    } else if (name == "ompt") {
      add_to_variable("OMP_TOOL_LIBRARIES", path, ":");
    } else if (name == "cupti") {
      load_cupti_plugin(path, was_named || has_cuda_code(command));
    } else if (name == "rocprofiler") {
      add_to_variable("ROCP_TOOL_LIBRARIES", path, ":");
    } else if (name != "mpi" || was_named || suits_mpi_plugin(command, path)) {
      preloads.push_back(path);
    }
  }
  // Last, or they would also load into the tools that inspect the program, and slow the start.
  for (const std::string& path : preloads) preload(path);
}

}  // namespace perfscope::tool

#endif
