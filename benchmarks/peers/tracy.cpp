// A Tracy zone, which queues raw events and leaves the statistics to a viewer. The baseline is a
// perfscope scope.
#include <tracy/Tracy.hpp>

#include "../compare.hpp"

namespace {

void tracy_zone(benchmark::State& state) {
  compare_blocks(
      state, [] { return time_block([] { ZoneScopedN("a literal name"); }); },
      [] { return time_block(literal_scope); });
}
BENCHMARK(tracy_zone)->Iterations(200);  // With no viewer, its queue grows with every zone.

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
