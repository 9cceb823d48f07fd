#ifndef PERFSCOPE_CONFIG_HPP
#define PERFSCOPE_CONFIG_HPP

#include <cstddef>
#include <optional>
#include <perfscope/support/macros.hpp>
#include <string>

PERFSCOPE_BEGIN_NAMESPACE

/// Settings for `configure`. Each is spelt like its environment variable, which overrides it.
struct Config {
  /// PERFSCOPE_OUTPUT: comma-separated `stderr`, `stdout`, `none` or paths.
  std::string output = "stderr";
  /// PERFSCOPE_ENABLE
  bool enable = true;
  /// PERFSCOPE_EXCLUDE: comma-separated name patterns, with `*` and `?`.
  std::string exclude;
  /// PERFSCOPE_MAX_DEPTH: the deepest level recorded. Top-level regions are at 1.
  std::optional<std::size_t> max_depth;
  /// PERFSCOPE_COUNTERS: comma-separated PAPI events or groups.
  std::string counters{};
  /// PERFSCOPE_KOKKOS_FENCE: whether to fence around a device kernel whose stream is not known.
  bool kokkos_fence = true;
};

PERFSCOPE_END_NAMESPACE

#endif
