// The environment's variables: perfscope's own, and those of job launchers.

#ifndef PERFSCOPE_DETAIL_CONFIG_VARIABLES_HPP
#define PERFSCOPE_DETAIL_CONFIG_VARIABLES_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/config/config.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// For code that runs before there is a Config.
inline bool is_disabled_by_environment() noexcept {
  return parse_switch(environment("PERFSCOPE_ENABLE")) == false;
}

struct Option {
  const char* variable;
  const char* accepted;
  /// False, with the Config unchanged, for a value that is not accepted.
  bool (*read)(Config&, std::string_view);
};

template <std::string Config::*Member>
bool read_text(Config& config, std::string_view text) {
  config.*Member = text;
  return true;
}

template <bool Config::*Member>
bool read_switch(Config& config, std::string_view text) {
  const std::optional<bool> on = parse_switch(text);
  if (on) config.*Member = *on;
  return on.has_value();
}

inline bool read_max_depth(Config& config, std::string_view text) {
  const std::uint64_t depth = parse_count(text).value_or(0);
  if (depth > 0) config.max_depth = depth;
  return depth > 0;
}

inline bool read_sampling(Config& config, std::string_view text) {
  return read_switch<&Config::sampling>(config, iequals(text, "auto") ? "1" : text);
}

inline bool read_flush_every(Config& config, std::string_view text) {
  const std::optional<double> seconds = iequals(text, "off") ? 0 : parse_seconds(text);
  if (!seconds || *seconds > 1e9) return false;
  config.flush_every = std::chrono::nanoseconds(static_cast<std::int64_t>(1e9 * *seconds));
  return true;
}

inline constexpr const char* accepted_depths = "a whole number from 1 up";

inline constexpr Option options[] = {
    {"PERFSCOPE_OUTPUT", "", &read_text<&Config::output>},
    {"PERFSCOPE_ENABLE", "0 or 1", &read_switch<&Config::enable>},
    {"PERFSCOPE_EXCLUDE", "", &read_text<&Config::exclude>},
    {"PERFSCOPE_MAX_DEPTH", accepted_depths, &read_max_depth},
    {"PERFSCOPE_COUNTERS", "", &read_text<&Config::counters>},
    {"PERFSCOPE_FLUSH_EVERY", "a period such as 500ms, 30s, 5m or 1h", &read_flush_every},
    {"PERFSCOPE_SAMPLING", "auto or off", &read_sampling},
    {"PERFSCOPE_KOKKOS_FENCE", "0 or 1", &read_switch<&Config::kokkos_fence>},
    {"PERFSCOPE_VALUES", "0 or 1", &read_switch<&Config::values>},
    {"PERFSCOPE_RESCUE", "0 or 1", &read_switch<&Config::rescue>},
};

/// The other variables that perfscope reads, and the endings of those that builds and modules set.
inline constexpr std::string_view other_variables =
    "PERFSCOPE_RUNTIME,PERFSCOPE_RUN_*,PERFSCOPE_MPI_MERGE,PERFSCOPE_MPI_PATIENCE,"
    "PERFSCOPE_FAIL_INCONCLUSIVE,PERFSCOPE_METADATA,PERFSCOPE_ADIAK,"
    "*_ROOT,*DIR,*_HOME,*PATH,*_PREFIX,*_VERSION,*_INC*,*_LIB*,*_BIN,*FLAGS";

/// How many letters two names share at their starts and ends, in any letter case.
inline std::size_t likeness(std::string_view a, std::string_view b) noexcept {
  const std::size_t most = std::min(a.size(), b.size());
  std::size_t start = 0;
  std::size_t end = 0;
  while (start < most && to_upper(a[start]) == b[start]) ++start;
  while (start + end < most && to_upper(a[a.size() - 1 - end]) == b[b.size() - 1 - end]) ++end;
  return start + end;
}

/// A sentence if `name` looks like one of perfscope's variables but is none.
inline std::string complaint_about(std::string_view name) {
  constexpr std::string_view prefix = "PERFSCOPE_";
  if (!iequals(name.substr(0, prefix.size()), prefix)) return {};
  for (std::string_view rest = other_variables; !rest.empty();) {
    if (matches(take_item(rest), name)) return {};
  }
  const char* nearest = "";
  for (const Option& option : options) {
    if (name == option.variable) return {};
    if (likeness(name, option.variable) > std::max(likeness(name, nearest), prefix.size() + 2))
      nearest = option.variable;
  }
  return concatenate(printable(name), " is not one of perfscope's settings, and is ignored.",
                     *nearest != '\0' ? " Did you mean " : "", nearest,
                     *nearest != '\0' ? "?" : "");
}

/// Text that is equal only for equal Configs.
inline std::string fingerprint(const Config& config) {
  return concatenate(config.output, '\0', config.exclude, '\0', config.counters, '\0',
                     config.max_depth.value_or(~std::size_t{0}), ' ', config.enable,
                     config.kokkos_fence, config.sampling, config.values, config.rescue,
                     config.flush_every.count());
}

/// The names in PERFSCOPE_COUNTERS, each once. Commas or spaces part them.
inline std::vector<std::string> counter_list(std::string_view list) {
  std::vector<std::string> names;
  while (!list.empty()) {
    for (std::string_view words = take_item(list); !words.empty();) {
      std::string name = concatenate(take_item(words, ' '));
      bool known = name.empty();
      for (const std::string& earlier : names) known = known || iequals(earlier, name);
      if (!known) names.push_back(std::move(name));
    }
  }
  return names;
}

// The process's rank, from its launcher's variables, with no MPI linked.

struct Rank {
  std::uint64_t number = 0;
  std::optional<std::uint64_t> count;  // Some launchers do not tell.
};

inline std::optional<Rank> launcher_rank() noexcept {
  struct Launcher {
    const char *rank, *size, *proof;
  };
  // Slurm is last because mpirun's ranks inherit its variables. A batch script has them too, but
  // no step.
  static constexpr Launcher launchers[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", nullptr},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", nullptr},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", nullptr},
      {"PMI_RANK", "PMI_SIZE", nullptr},
      {"PALS_RANKID", "PMI_SIZE", nullptr},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", nullptr},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
  };
  for (const Launcher& launcher : launchers) {
    if (launcher.proof != nullptr && environment(launcher.proof).empty()) continue;
    if (const auto number = parse_count(environment(launcher.rank))) {
      // A size that does not fit the rank was inherited from an outer launcher.
      const std::optional<std::uint64_t> count = parse_count(environment(launcher.size));
      return Rank{*number, count > number ? count : std::nullopt};
    }
  }
  return std::nullopt;
}

/// Tells apart the launches within one batch job.
inline std::string_view launch_id() noexcept {
  const std::string_view name_space = environment("PMIX_NAMESPACE");
  return name_space.empty() ? environment("SLURM_STEP_ID") : name_space;
}

inline std::string_view launcher_job_id() noexcept {
  for (const char* variable :
       {"SLURM_JOB_ID", "FLUX_JOB_ID", "PBS_JOBID", "LSB_JOBID", "PALS_APID", "PMIX_NAMESPACE"}) {
    if (!environment(variable).empty()) return environment(variable);
  }
  return {};
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
