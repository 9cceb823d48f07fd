// Small OpenMP programs in one, picked by the first argument.
#include <omp.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <map>
#include <perfscope.hpp>
#include <string>
#include <thread>

namespace physics {

void sleep_ms(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}
void call(const std::string& name) { PERFSCOPE_SCOPE(name); }

/// Thread 0 works on for 30 ms after the others have reached the barrier.
void uneven(int steps) {
  for (int step = 0; step < steps; ++step) {
#pragma omp parallel num_threads(3)
    {
#pragma omp barrier
      if (omp_get_thread_num() == 0) sleep_ms(30);
    }
    sleep_ms(100);
  }
#pragma omp parallel num_threads(2)
  call("second");
}

void nested() {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    PERFSCOPE_SCOPE("outer " + std::to_string(omp_get_thread_num()));
#pragma omp parallel num_threads(3)
    call("inner");
  }
}

void fork_often(const std::string& name) {
  PERFSCOPE_SCOPE(name);
  for (int i = 0; i < 200; ++i) {
#pragma omp parallel num_threads(2)
    call("from " + name);
  }
}

void two_forkers() {
  std::thread other(fork_often, "a");
  fork_often("b");
  other.join();
}

void tasks() {
#pragma omp parallel num_threads(3)
#pragma omp single
  for (int maker = 0; maker < 2; ++maker) {
    PERFSCOPE_SCOPE("maker " + std::to_string(maker));
    for (int i = 0; i < 20; ++i) {
#pragma omp task
      {
        PERFSCOPE_SCOPE("task " + std::to_string(maker));
#pragma omp task untied
        call("child " + std::to_string(maker));
#pragma omp taskwait
        sleep_ms(2);
        call("after");
      }
    }
  }
}

void turns() {
#pragma omp parallel num_threads(3)
#pragma omp critical
  sleep_ms(20);
}

long bytes_read() {
  std::string key;
  long bytes = -1;
  std::ifstream("/proc/self/io") >> key >> bytes;
  return bytes;
}

/// Prints how much was read from files for each of two new constructs.
void reading() {
  omp_get_max_threads();  // Starts the runtime.
  const long before = bytes_read();
#pragma omp parallel num_threads(1)
  call("first");
  const long between = bytes_read();
#pragma omp parallel num_threads(1)
  call("second");
  std::printf("%ld %ld\n", between - before, bytes_read() - between);
}

/// One thread runs a task that ends only when the other has waited for it for a while.
void dependences() {
  int result = 0;
  std::atomic<bool> started = false;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : result) shared(result, started)
    {
      started = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      ++result;
    }
    while (!started) std::this_thread::yield();
#pragma omp task if (false) depend(in : result) shared(result)
    ++result;
  }
}

void league() {
#pragma omp teams num_teams(2) thread_limit(1)
  std::this_thread::yield();
}

/// With clang, the runtime starts a team of helpers for this task.
void helpers() {
  int done = 0;
#pragma omp target nowait map(done)
  ++done;
#pragma omp taskwait
#pragma omp parallel num_threads(2)
  call("work");
}

}  // namespace physics

int main(int, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)()> scenarios{{"uneven", [] { physics::uneven(3); }},
                                                    {"nested", physics::nested},
                                                    {"turns", physics::turns},
                                                    {"dependences", physics::dependences},
                                                    {"league", physics::league},
                                                    {"helpers", physics::helpers},
                                                    {"reading", physics::reading},
                                                    {"two_forkers", physics::two_forkers},
                                                    {"tasks", physics::tasks}};
  PERFSCOPE_FUNCTION();
  scenarios.at(argv[1])();
}
