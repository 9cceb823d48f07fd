// Waits in MPI_Finalize for the other ranks, some of which may never come.

#ifndef PERFSCOPE_PLUGINS_MPI_ROLL_CALL_HPP
#define PERFSCOPE_PLUGINS_MPI_ROLL_CALL_HPP

#include <perfscope/detail/record/registry.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>

namespace perfscope::mpi {

/// Collective. A wait of over `patience` seconds is explained on stderr, and until it ends `own` is
/// kept in the output `spare`, unless that is empty.
///
/// It never gives up. A rank without the plugin is as silent as one that is still at work, and MPI
/// has no way to withdraw from a collective. Any other message could match one of the program's.
void wait_for_all_ranks(double patience, const Profile& own, const std::string& spare,
                        const detail::Registry& registry) noexcept;

}  // namespace perfscope::mpi

#endif
