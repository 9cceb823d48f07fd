// Merges all ranks' profiles up a binomial tree.

#ifndef PERFSCOPE_PLUGINS_MPI_REDUCE_HPP
#define PERFSCOPE_PLUGINS_MPI_REDUCE_HPP

#include <mpi.h>

#include <perfscope/profile/profile.hpp>

namespace perfscope::mpi {

/// Collective; gives rank 0 the whole. It takes log2(ranks) steps, and a rank holds two profiles
/// and one message at most. A rank that runs out of memory still plays its part, so that none
/// hangs: `merged_ranks` then falls short.
Profile reduce(Profile own, MPI_Comm comm) noexcept;

}  // namespace perfscope::mpi

#endif
