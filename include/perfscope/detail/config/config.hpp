#ifndef PERFSCOPE_DETAIL_CONFIG_CONFIG_HPP
#define PERFSCOPE_DETAIL_CONFIG_CONFIG_HPP

#include <chrono>
#include <cstddef>
#include <optional>
#include <perfscope/detail/base/macros.hpp>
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
  std::string counters{};  // NOLINT(readability-redundant-member-init): it may be left out.
  /// PERFSCOPE_KOKKOS_FENCE: whether to fence around a device kernel whose stream is not known.
  bool kokkos_fence = true;
  /// PERFSCOPE_FLUSH_EVERY: how often to rewrite the outputs; 0 for only at exit. By default it is
  /// negative, and output files are rewritten within each minute.
  std::chrono::nanoseconds flush_every{-1};
  /// PERFSCOPE_SAMPLING=auto: time only a random share of the calls of hot, short regions.
  bool sampling = false;
  /// PERFSCOPE_VALUES: whether to inspect the content of transfers. It needs `perfscope::values`.
  bool values = false;
  /// PERFSCOPE_RESCUE: whether to save the profile of a program that does not end by `exit`.
  bool rescue = true;
};

PERFSCOPE_END_NAMESPACE

#endif
