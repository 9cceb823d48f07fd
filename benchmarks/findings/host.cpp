// Faults on the host.
#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <perfscope.hpp>
#include <vector>

#include "program.hpp"

namespace {

void work(const char* name, int microseconds) {
  PERFSCOPE_SCOPE(name);
  compute(microseconds);
}

void thread_imbalance(bool faulty) {
  PERFSCOPE_SCOPE("solve");
#pragma omp parallel num_threads(2)
  work("rows", !faulty ? 100'000 : omp_get_thread_num() == 0 ? 170'000 : 30'000);
}

/// Needs the OMPT plugin. The threads take turns, so neither has more to do.
void barriers(bool faulty) {
  PERFSCOPE_SCOPE("solve");
#pragma omp parallel num_threads(2)
  for (int turn = 0; turn < 20; ++turn) {
    if (turn % 2 == omp_get_thread_num()) compute(10'000);
    if (faulty) {
#pragma omp barrier
    }
  }
}

void shared_cores(bool faulty) {
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_core);
  PERFSCOPE_SCOPE("solve");
#pragma omp parallel num_threads(faulty ? 2 : 1)
  {
    if (faulty) sched_setaffinity(0, sizeof one_core, &one_core);
    work("rows", 100'000);
  }
}

void unannotated_time(bool faulty) {
  PERFSCOPE_SCOPE("step");
  work("assemble", 30'000);
  faulty ? compute(100'000) : work("solve", 100'000);
}

void slow_first_call(bool faulty) {
  if (!faulty) work("build table", 60'000);
  for (int i = 0; i < 20; ++i) work("look up", faulty && i == 0 ? 63'000 : 3000);
}

void rare_slow_calls(bool faulty) {
  for (int i = 1; i <= 200; ++i) work("insert", faulty && i % 50 == 0 ? 20'000 : 500);
}

void too_short_to_measure(bool faulty) {
  volatile int sum = 0;
  PERFSCOPE_SCOPE("sum");
  if (!faulty) return compute(100'000);
  for (int i = 0; i < 5'000'000; ++i) {
    PERFSCOPE_SCOPE("add");
    sum = sum + 1;
  }
}

void drift(bool faulty) {
  for (int step = 0; step < 1000; ++step) {
    PERFSCOPE_ITERATION("timestep");
    work("assemble", 50);
    work("solve", faulty && step >= 400 ? 300 : 100);
  }
}

void page_faults(bool faulty) {
  constexpr std::size_t bytes = 4'000'000;
  std::vector<char> buffer(bytes);
  for (int step = 0; step < 60; ++step) {
    PERFSCOPE_SCOPE("fill");
    // As a large allocation that is freed in each step is.
    if (faulty)
      madvise(buffer.data() - reinterpret_cast<std::size_t>(buffer.data()) % 4096 + 4096,
              bytes - 8192, MADV_DONTNEED);
    std::memset(buffer.data(), step, bytes);
    compute(1500 + buffer[bytes / 2]);
  }
}

void system_calls(bool faulty) {
  const int file = open("/dev/zero", O_RDONLY);
  std::vector<char> block(faulty ? 1 : 4096);
  PERFSCOPE_SCOPE("load");
  for (std::size_t done = 0; done < 2'000'000; done += block.size()) {
    if (read(file, block.data(), block.size()) < 0) break;
  }
  close(file);
  compute(60'000);
}

/// Its fault is in how planted_unoptimised is built.
void unoptimised_build(bool) { work("solve", 100'000); }

void slow_region(bool faulty) {
  work("assemble", 60'000);
  for (int i = 0; i < 10; ++i) work("solve", faulty ? 16'000 : 8000);
}

}  // namespace

int main(int argc, char** argv) {
  return run_one(argc, argv,
                 {{"thread_imbalance", thread_imbalance},
                  {"barriers", barriers},
                  {"shared_cores", shared_cores},
                  {"unannotated_time", unannotated_time},
                  {"slow_first_call", slow_first_call},
                  {"rare_slow_calls", rare_slow_calls},
                  {"too_short_to_measure", too_short_to_measure},
                  {"drift", drift},
                  {"page_faults", page_faults},
                  {"system_calls", system_calls},
                  {"unoptimised_build", unoptimised_build},
                  {"slow_region", slow_region}});
}
