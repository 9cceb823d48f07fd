// What the plugin adds to an MPI call, over the cost of a plain scope. It runs as one rank that
// talks to itself, where MPI is quickest and the addition is easiest to see.

#include <mpi.h>

#include "compare.hpp"

namespace {

/// `work` makes `calls` calls, each through the first or second function that it offers `pick`.
template <class Work>
void added(benchmark::State& state, int calls, Work work) {
  const auto through = [&](auto pick) { return time_block([&] { work(pick); }, calls); };
  const auto difference = [&] {
    return through([](auto wrapped, auto) { return wrapped; }) -
           through([](auto, auto bare) { return bare; });
  };
  compare_blocks(state, difference, [] { return time_block(literal_scope); });
}

#define CALL(name) pick(&MPI_##name, &PMPI_##name)

double out[4];
double in[4];
const int counts[] = {4};
const int places[] = {0};

BENCHMARK_CAPTURE(added, barrier, 1, [](auto pick) { CALL(Barrier)(MPI_COMM_SELF); });

BENCHMARK_CAPTURE(added, allreduce, 1, [](auto pick) {
  CALL(Allreduce)(out, in, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
});

BENCHMARK_CAPTURE(added, alltoallv, 1, [](auto pick) {
  CALL(Alltoallv)(out, counts, places, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, MPI_COMM_SELF);
});

BENCHMARK_CAPTURE(added, sendrecv, 1, [](auto pick) {
  CALL(Sendrecv)
  (out, 4, MPI_DOUBLE, 0, 0, in, 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
});

BENCHMARK_CAPTURE(added, isend_recv_wait, 3, [](auto pick) {
  MPI_Request request;
  CALL(Isend)(out, 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
  CALL(Recv)(in, 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  CALL(Wait)(&request, MPI_STATUS_IGNORE);
});

BENCHMARK_CAPTURE(added, irecv_isend_waitall, 3, [](auto pick) {
  MPI_Request requests[2];
  CALL(Irecv)(in, 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[0]);
  CALL(Isend)(out, 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
  CALL(Waitall)(2, requests, MPI_STATUSES_IGNORE);
});

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);  // Open MPI takes its thread level from OMPI_MPI_THREAD_LEVEL.
  run_benchmarks(argc, argv);
  MPI_Finalize();
}
