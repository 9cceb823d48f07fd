// The time that regions spend in MPI, and the bytes that they send and receive.

#ifndef PERFSCOPE_PROFILE_TOPICS_MPI_HPP
#define PERFSCOPE_PROFILE_TOPICS_MPI_HPP

#include <perfscope/profile/profile.hpp>
#include <perfscope/profile/subtree_totals.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr const char* mpi_title = "time in MPI";

inline void add_mpi_cells(Row& row, const Region& region, const SubtreeTotals& subtree) {
  if (!subtree.mpi) return;
  row.add("share", only_if(region.kind != Kind::mpi, share_of(subtree.mpi, subtree.host)),
          Unit::fraction);
  row.add_total("time", subtree.mpi, region.per_thread ? mark::summed : mark::none);
  row.add("sent", region.bytes_sent, Unit::bytes);
  row.add("received", region.bytes_received, Unit::bytes);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
