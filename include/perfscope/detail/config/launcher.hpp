// The process's rank, from its launcher's variables, with no MPI linked.

#ifndef PERFSCOPE_DETAIL_CONFIG_LAUNCHER_HPP
#define PERFSCOPE_DETAIL_CONFIG_LAUNCHER_HPP

#include <cstdint>
#include <optional>
#include <perfscope/detail/text/parse.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

struct Rank {
  std::uint64_t number = 0;
  std::optional<std::uint64_t> count;  // Some launchers do not tell.
};

inline std::optional<Rank> launcher_rank() noexcept {
  struct Launcher {
    const char* rank;
    const char* size;
    const char* proof;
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
