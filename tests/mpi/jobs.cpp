// Annotated MPI programs, chosen by the first argument.

#include <mpi.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <perfscope.hpp>
#include <string>
#include <string_view>
#include <thread>

namespace {

void barrier() { MPI_Barrier(MPI_COMM_WORLD); }

void different_trees(int rank) {
  perfscope::set_metadata("grid", 512);
  perfscope::set_metadata("cells", 10 * rank);
  for (int call = 0; call <= rank; ++call) {
    PERFSCOPE_SCOPE("step");
  }
  PERFSCOPE_SCOPE(rank % 2 == 0 ? "even" : "odd");
  barrier();
}

/// Each thread's requests are handles that another has just freed.
void exchange_on_threads(int rank) {
  const perfscope::Parent parent = perfscope::current();
  std::array<std::thread, 3> threads;
  for (int tag = 0; tag < 3; ++tag) {
    threads.at(static_cast<std::size_t>(tag)) = std::thread([=] {
      const perfscope::Scope scope("thread " + std::to_string(tag), parent);
      for (int round = 0; round < 200; ++round) {
        char out[3]{};
        char in[8];
        MPI_Request requests[2];
        MPI_Irecv(in, 8, MPI_CHAR, 1 - rank, tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, tag + 1, MPI_CHAR, 1 - rank, tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

/// Rank 1 cannot reach MPI_Finalize until rank 0, inside it, has run a library's clean-up.
void communicate_during_finalize(int rank) {
  if (rank != 0) return barrier();
  const auto clean_up = [](MPI_Comm, int, void*, void*) { return MPI_Barrier(MPI_COMM_WORLD); };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, clean_up, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

void after_warm_up() {
  for (const int count : {2, 1}) {
    perfscope::reset();
    char bytes[2]{};
    MPI_Bcast(bytes, count, MPI_CHAR, 0, MPI_COMM_WORLD);
  }
}

/// Stays at work for as long as the test wants.
void wait_for_file(const char* name) {
  while (!std::filesystem::exists(name)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

/// Rank 0 leaves its result for exit to flush, and the launcher ends the job when rank 1 fails.
int fail_after_the_other(int rank) {
  // NOLINTNEXTLINE(clang-analyzer-unix.Stream)
  if (rank == 0) return std::fputs("result", std::fopen("result.txt", "w")) < 0 ? 2 : 0;
  wait_for_file("run.0.json");
  for (int i = 0; i < 50 && std::filesystem::is_empty("result.txt"); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  MPI_Abort(MPI_COMM_WORLD, 1);
  return 1;
}

/// The other rank is in MPI_Finalize by now, and nothing that it sends from there may arrive here.
void expect_no_message() {
  int arrived = 0;
  for (int poll = 0; poll < 100 && arrived == 0; ++poll)
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
  if (arrived != 0) MPI_Abort(MPI_COMM_WORLD, 1);
}

void hang(int rank) {
  PERFSCOPE_SCOPE("stuck");
  std::fputs("about to hang\n", stderr);
  if (rank == 2) MPI_Recv(nullptr, 0, MPI_INT, 0, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  PERFSCOPE_FUNCTION();
  const std::string_view job = argc > 1 ? argv[1] : "";
  int level = job == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  (job == "unseen_start" ? PMPI_Init_thread : MPI_Init_thread)(&argc, &argv, level, &level);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  different_trees(rank);
  if (job == "threads") exchange_on_threads(rank);
  if (job == "clean_up") communicate_during_finalize(rank);
  if (job == "reset") after_warm_up();
  if (job == "straggler" && rank == 1) {
    wait_for_file("go");
    expect_no_message();
  }
  if (job == "abort" && rank == 1) MPI_Abort(MPI_COMM_WORLD, 7);
  if (job == "crash" && rank == 1) std::raise(SIGSEGV);
  if (job == "hang") hang(rank);
  if (job == "fatal_error" && rank == 1) MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
  if (job == "no_finalize") return 0;
  if (job == "fails_after_the_other") return fail_after_the_other(rank);
  MPI_Finalize();
  if (job == "late" && rank == 1) {
    PERFSCOPE_SCOPE("late");
  }
}
