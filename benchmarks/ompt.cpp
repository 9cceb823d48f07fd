// What the OMPT plugin adds to an empty parallel construct, beside Caliper's OMPT service if that
// was found. The runtime takes one tool, so each side is a process of its own.
#include <dlfcn.h>

#include <cstdlib>

#include "sides.hpp"

namespace {

/// Runs in the child, before the runtime starts.
Workload constructs(const char* tool, void (*configure)() = nullptr) {
  return [=] {
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv("OMP_TOOL_LIBRARIES", tool, 1);
    setenv("KMP_BLOCKTIME", "1", 1);  // The other sides' workers must sleep.
    // NOLINTEND(concurrency-mt-unsafe)
    if (configure != nullptr) configure();
    return [] {
      return time_block([] {
#pragma omp parallel num_threads(2)
        benchmark::ClobberMemory();
      });
    };
  };
}

void start_caliper() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  setenv("CALI_USE_OMPT", "1", 1);
  setenv("CALI_SERVICES_ENABLE", "aggregate,event,ompt,timer", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  reinterpret_cast<void (*)()>(dlsym(dlopen(PEER, RTLD_NOW | RTLD_GLOBAL), "cali_init"))();
}

void empty_construct(benchmark::State& state) {
  compare_added_time(state, constructs(""), constructs(PLUGIN),
                     *PEER != '\0' ? constructs(PEER, start_caliper) : Workload());
}
BENCHMARK(empty_construct)->Iterations(50);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
