// A Caliper region with runtime-report on. The baseline is a perfscope scope.
#include <caliper/cali-manager.h>
#include <caliper/cali.h>

#include "../compare.hpp"

namespace {

void caliper_runtime_report(benchmark::State& state) {
  compare_blocks(
      state, [] { return time_block([] { CALI_CXX_MARK_SCOPE("a literal name"); }); },
      [] { return time_block(literal_scope); });
}
BENCHMARK(caliper_runtime_report);

}  // namespace

int main(int argc, char** argv) {
  cali::ConfigManager manager;
  manager.add("runtime-report");
  manager.start();
  return manager.error() ? 1 : run_benchmarks(argc, argv);
}
