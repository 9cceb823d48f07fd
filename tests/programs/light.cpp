// Uses every name of the light header, in a function called ENTRY.
#include <perfscope/scope.hpp>

extern "C" __attribute__((visibility("default"))) void ENTRY() {
  PERFSCOPE_FUNCTION();
  const char* const volatile label = "label";
  { PERFSCOPE_SCOPE(label); }
  for (int step = 0; step < 1000; ++step) {
    PERFSCOPE_ITERATION("step");
  }
  const perfscope::Scope scope("scope", perfscope::current());
  scope.add_flops(3);
  perfscope::begin_region("io");
  perfscope::end_region("io");
  perfscope::set_metadata("grid", 512);
  perfscope::set_metadata("solver", "cg");
}
