#include "reduce.hpp"

#include <climits>
#include <cstddef>
#include <optional>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <string>
#include <utility>

#include "wire.hpp"

namespace perfscope::mpi {
namespace {

constexpr int tag = 0;

void send_to(int parent, const Profile& profile, MPI_Comm comm) noexcept {
  std::string bytes;
  detail::run_guarded([&] { bytes = encode(profile); });
  const int size = bytes.size() <= INT_MAX ? static_cast<int>(bytes.size()) : 0;
  PMPI_Send(bytes.data(), size, MPI_BYTE, parent, tag, comm);
}

/// Takes the message even if there is no room for it, since the sender waits for that.
std::optional<Profile> receive_from(int child, MPI_Comm comm) noexcept {
  MPI_Status status;
  int size = 0;
  if (PMPI_Probe(child, tag, comm, &status) != MPI_SUCCESS) return std::nullopt;
  PMPI_Get_count(&status, MPI_BYTE, &size);
  std::string bytes;
  if (!detail::run_guarded([&] { bytes.resize(static_cast<std::size_t>(size)); })) size = 0;
  std::optional<Profile> profile;
  if (PMPI_Recv(bytes.data(), size, MPI_BYTE, child, tag, comm, &status) == MPI_SUCCESS)
    detail::run_guarded([&] { profile = decode(bytes); });
  return profile;
}

}  // namespace

Profile reduce(Profile own, MPI_Comm comm) noexcept {
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &ranks);
  Profile merged;
  const auto add = [&merged](Profile& more) {
    detail::run_guarded([&] { merged = merge(std::exchange(merged, {}), std::move(more)); });
  };
  add(own);
  for (int distance = 1; distance < ranks; distance *= 2) {
    if ((rank & distance) != 0) {
      send_to(rank - distance, merged, comm);
      return {};
    }
    if (rank + distance >= ranks) continue;
    if (std::optional<Profile> more = receive_from(rank + distance, comm)) add(*more);
  }
  return merged;
}

}  // namespace perfscope::mpi
