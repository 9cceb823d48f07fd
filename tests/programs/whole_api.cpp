// Uses every public name, for the tests that build it in unusual ways.
#include <perfscope.hpp>
#include <string>

int ENTRY() {
  PERFSCOPE_FUNCTION();
  const std::string label = "label";
  { PERFSCOPE_SCOPE(label); }
  { PERFSCOPE_ITERATION("step"); }
  const perfscope::Parent parent = perfscope::current();
  const perfscope::Scope scope("scope", parent);
  scope.add_flops(1.0);
  scope.add_bytes(1);
  scope.add_items(1U);
  perfscope::begin_region("io");
  perfscope::end_region("io");
  perfscope::set_metadata("grid", 512);
  const perfscope::Profile profile = perfscope::snapshot();
  if (profile.find({"never"}) == nullptr) return 0;
  perfscope::configure({});
  perfscope::reset();
  return perfscope::write(profile, "stdout") && perfscope::flush() ? 1 : 2;
}
