// What the light header's scopes cost in a process that has no runtime.
#include <benchmark/benchmark.h>

#include <perfscope/scope.hpp>

void scope_in_shared_library();

namespace {

void in_the_executable(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    PERFSCOPE_SCOPE("a literal");
  }
}
BENCHMARK(in_the_executable);

void with_the_call_of_a_shared_library(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) scope_in_shared_library();
}
BENCHMARK(with_the_call_of_a_shared_library);

void begin_and_end(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    perfscope::begin_region("a literal");
    perfscope::end_region("a literal");
  }
}
BENCHMARK(begin_and_end);

}  // namespace

BENCHMARK_MAIN();
