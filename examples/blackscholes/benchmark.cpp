// The pricing under Google Benchmark. Each region becomes a counter, in seconds an iteration.
#include <perfscope/benchmark.hpp>

#include "pricing.hpp"

void serial(benchmark::State& state) {
  const std::vector<Option> options = make_options(static_cast<std::size_t>(state.range(0)));
  perfscope::profile_iterations(state, [&] { benchmark::DoNotOptimize(price_serially(options)); });
}
BENCHMARK(serial)->Arg(20'000)->Arg(200'000);

void openmp(benchmark::State& state) {
  const std::vector<Option> options = make_options(static_cast<std::size_t>(state.range(0)));
  perfscope::profile_iterations(state,
                                [&] { benchmark::DoNotOptimize(price_with_openmp(options)); });
}
BENCHMARK(openmp)->Arg(200'000)->UseRealTime();

BENCHMARK_MAIN();
