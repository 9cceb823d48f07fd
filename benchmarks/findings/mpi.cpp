// Faults of a job with two ranks.
#include <mpi.h>

#include <perfscope.hpp>

#include "program.hpp"

namespace {

void rank_imbalance(bool faulty) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 5; ++step) {
    PERFSCOPE_SCOPE("step");
    compute(!faulty ? 40'000 : rank == 0 ? 65'000 : 15'000);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

void mpi_time(bool faulty) {
  PERFSCOPE_SCOPE("dot products");
  for (int i = 0; i < (faulty ? 200'000 : 1); ++i) {
    double sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  compute(100'000);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Barrier(MPI_COMM_WORLD);
  perfscope::reset();
  const int status =
      run_one(argc, argv, {{"rank_imbalance", rank_imbalance}, {"mpi_time", mpi_time}});
  MPI_Finalize();
  return status;
}
