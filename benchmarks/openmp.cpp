// What a scope costs in a program that is linked to OpenMP.
#include <algorithm>
#include <perfscope.hpp>

#include "compare.hpp"

namespace {

void outside_a_team(benchmark::State& state) { compare_with_floor(state, literal_scope); }
BENCHMARK(outside_a_team);

/// The slower of two threads.
template <class Work>
double time_team(Work work, bool inside_another_scope) {
  double slowest = 0;
#pragma omp parallel num_threads(2) reduction(max : slowest)
  if (inside_another_scope) {
    PERFSCOPE_SCOPE("share of the team");
    slowest = time_block(work);
  } else {
    slowest = time_block(work);
  }
  return slowest;
}

void in_a_team(benchmark::State& state, bool inside_another_scope) {
  PERFSCOPE_SCOPE("fork");
  compare_blocks(
      state, [&] { return time_team(literal_scope, inside_another_scope); },
      [] { return time_team(two_clock_reads, false); });
}
BENCHMARK_CAPTURE(in_a_team, outermost, false);
BENCHMARK_CAPTURE(in_a_team, nested, true);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
