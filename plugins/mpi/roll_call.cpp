#include "roll_call.hpp"

#include <mpi.h>
#include <unistd.h>

#include <cstdint>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/output.hpp>

namespace perfscope::mpi {
namespace {

/// It follows all of the program's collectives, so it can match none of them.
class Barrier {
 public:
  Barrier() noexcept {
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
std::string save_spare(const Profile& own, const std::string& output, detail::Registry& registry) {
  if (output.empty()) return {};
  const Status status = detail::send(own, output, registry, 0);
  if (!status) detail::log_line(status.message());
  return status ? detail::full_path(output, registry.origin) : "";
}

void explain_wait(int rank, const std::string& saved) {
  detail::log_line(detail::concatenate(
      "Rank ", rank, " is waiting in MPI_Finalize for ranks that are still at work.",
      saved.empty() ? "" : detail::concatenate(" Meanwhile its profile is in ", saved, '.')));
}

/// A name server may serve several jobs.
template <class Subject>
std::string name_of(Subject subject) {
  return detail::concatenate("perfscope.", detail::launcher_job_id(), '.', detail::launch_id(), '.',
                             subject);
}

bool publish(const std::string& name) noexcept {
  return PMPI_Publish_name(name.c_str(), MPI_INFO_NULL, "perfscope") == MPI_SUCCESS;
}

bool is_published(const std::string& name) noexcept {
  char port[MPI_MAX_PORT_NAME];
  return PMPI_Lookup_name(name.c_str(), MPI_INFO_NULL, port) == MPI_SUCCESS;
}

}  // namespace

void RollCall::announce(int rank, int ranks) noexcept {
  rank_ = rank;
  ranks_ = ranks;
  detail::run_guarded([&] { is_announced_ = ranks > 1 && publish(name_of(rank)); });
}

bool RollCall::all_come(double patience, const Profile& own, const std::string& spare,
                        detail::Registry& registry) const noexcept {
  const auto rank = static_cast<std::uint64_t>(rank_);
  // Spread out, so that a large job does not swamp its file system or its name server.
  const double spread = 1 + static_cast<double>(rank) / 10'000;
  const double time_to_speak =
      patience * (spread + turn_to_speak(rank, static_cast<std::uint64_t>(ranks_)) / 10);
  std::string saved;
  bool has_come = false;
  detail::run_guarded([&] {
    Barrier arrival;
    bool is_next_known = false;
    bool has_saved = false;
    bool has_spoken = false;
    double waited = std::min(patience, 1.0) * spread;
    while (!(has_come = arrival.ends_within(waited))) {
      // Each rank looks for the next, so some rank notices any gap, and tells the others.
      is_next_known =
          is_next_known || (is_announced_ && is_published(name_of((rank_ + 1) % ranks_)));
      if (is_announced_ && !is_next_known && waited >= 1) publish(name_of("gap"));
      if (is_announced_ ? is_published(name_of("gap")) : waited >= patience) return;
      if (waited >= patience * spread && !std::exchange(has_saved, true))
        saved = save_spare(own, spare, registry);
      if (waited >= time_to_speak && !std::exchange(has_spoken, true)) explain_wait(rank_, saved);
      waited += std::min(waited / 2, 60 * spread);
    }
  });
  if (!saved.empty()) unlink(saved.c_str());
  // A rank that has given up has still entered the first barrier, but never enters this one.
  return has_come && Barrier().ends_within(std::max(patience, 10.0));
}

}  // namespace perfscope::mpi
