#include "roll_call.hpp"

#include <mpi.h>
#include <unistd.h>

#include <cstdint>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/output.hpp>

namespace perfscope::mpi {
namespace {

/// It follows all of the program's collectives, so it can match none of them.
class RollCall {
 public:
  RollCall() noexcept {
    if (PMPI_Ibarrier(MPI_COMM_WORLD, &request_) != MPI_SUCCESS) request_ = MPI_REQUEST_NULL;
  }

  /// The seconds count from its start.
  bool ends_within(double seconds) noexcept {
    int ended = 0;
    do {
      if (PMPI_Test(&request_, &ended, MPI_STATUS_IGNORE) != MPI_SUCCESS) return true;
    } while (ended == 0 && PMPI_Wtime() - start_ < seconds);
    return ended != 0;
  }

  void wait() noexcept { PMPI_Wait(&request_, MPI_STATUS_IGNORE); }

 private:
  MPI_Request request_ = MPI_REQUEST_NULL;
  double start_ = PMPI_Wtime();
};

/// No rank knows which others can speak, so they take turns: 0, the middle, the quarters and so on.
/// That keeps to about a line a turn, and any large block of ranks has an early one.
double turn_to_speak(std::uint64_t rank, std::uint64_t ranks) noexcept {
  return rank == 0 ? 0 : static_cast<double>(ranks) / static_cast<double>(rank & -rank);
}

/// The path that was written, or nothing.
std::string save_spare(const Profile& own, const std::string& output,
                       const detail::Registry& registry) {
  if (output.empty()) return {};
  const Status status = detail::send(own, output, registry, 0);
  if (!status) detail::log_line(status.message());
  return status ? detail::full_path(output, registry.origin) : "";
}

void explain_wait(std::uint64_t rank, const std::string& saved) {
  detail::log_line(detail::concatenate(
      "Rank ", rank,
      " is waiting in MPI_Finalize for ranks that are still at work, or that have not loaded "
      "libperfscope_mpi.so. In that case the job will never end: load it on every rank, or set "
      "PERFSCOPE_MPI_MERGE=0.",
      saved.empty() ? "" : detail::concatenate(" Meanwhile its profile is in ", saved, '.')));
}

}  // namespace

void wait_for_all_ranks(double patience, const Profile& own, const std::string& spare,
                        const detail::Registry& registry) noexcept {
  const std::uint64_t rank = registry.origin.rank().number;
  RollCall roll_call;
  // Spread out, so that a large job does not swamp its file system.
  if (roll_call.ends_within(patience * (1 + static_cast<double>(rank) / 10'000))) return;
  std::string saved;
  detail::run_guarded([&] { saved = save_spare(own, spare, registry); });
  const double turn = turn_to_speak(rank, registry.origin.rank().count.value_or(1));
  if (!roll_call.ends_within(patience * (1 + turn / 10)))
    detail::run_guarded([&] { explain_wait(rank, saved); });
  roll_call.wait();
  if (!saved.empty()) unlink(saved.c_str());
}

}  // namespace perfscope::mpi
