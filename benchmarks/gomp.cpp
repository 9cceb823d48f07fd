// What the plugin for gcc's OpenMP runtime adds to an empty parallel construct.
#include <dlfcn.h>

#include "sides.hpp"

namespace {

Workload constructs(const char* plugin, int threads) {
  return [=] {
    if (plugin != nullptr && dlopen(plugin, RTLD_NOW) == nullptr) std::abort();
    return [threads] {
      usleep(20'000);  // Until the other side's workers have stopped spinning.
      return time_block([threads] {
#pragma omp parallel num_threads(threads)
        benchmark::ClobberMemory();
      });
    };
  };
}

void empty_construct(benchmark::State& state) {
  const auto threads = static_cast<int>(state.range());
  compare_added_time(state, constructs(nullptr, threads), constructs(PLUGIN, threads), {});
}
BENCHMARK(empty_construct)->Arg(1)->Arg(2)->Iterations(100);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
