// What a region costs from C, from Fortran and through Caliper's macros, against a C++ scope.

#include <caliper/cali.h>
#include <perfscope.h>

#include "compare.hpp"

extern "C" void fortran_region();

namespace {

template <class Work>
void against_scope(benchmark::State& state, Work work) {
  compare_blocks(
      state, [&] { return time_block(work); }, [] { return time_block(literal_scope); });
}

BENCHMARK_CAPTURE(against_scope, c, [] {
  perfscope_begin_region("a literal name");
  perfscope_end_region("a literal name");
});

BENCHMARK_CAPTURE(against_scope, fortran, [] { fortran_region(); });

BENCHMARK_CAPTURE(against_scope, caliper_begin_and_end, [] {
  CALI_MARK_BEGIN("a literal name");
  CALI_MARK_END("a literal name");
});

BENCHMARK_CAPTURE(against_scope, caliper_scope, [] { CALI_CXX_MARK_SCOPE("a literal name"); });

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
