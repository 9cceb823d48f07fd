// Uses every public name, for the tests that build it in unusual ways.
#include <perfscope.hpp>
#include <string>
#include <vector>

namespace {

/// Empty with PERFSCOPE_DISABLE, and the same calls must still be safe.
bool reads_a_measurement() {
  const perfscope::Profile profile = perfscope::measure([] {
    const perfscope::Scope scope("measured");
    scope.mark_iteration();
  });
  const std::vector<perfscope::Finding> found = perfscope::findings(profile);
  for (const perfscope::Finding& finding : found) {
    if (finding.rule.empty()) return false;
  }
  if (profile.find_metadata<bool>("grid") != nullptr) return false;
  const perfscope::Region* const region = profile.find({"measured"}, perfscope::Kind::host);
  if (region == nullptr) return profile.regions.empty();
  for (const perfscope::Metric& metric : region->metrics) {
    if (metric.unit != perfscope::Unit::bytes || metric.merge != perfscope::Merge::sum)
      return false;
  }
  if (region->metric("heap", "bytes")) return false;
  return region->iteration && !region->counter("PAPI_TOT_INS") && region->tag("space").empty();
}

bool advises_on_occupancy() {
  const auto occupancy = perfscope::estimate_occupancy("sm_80", 256, 128, 0);
  return occupancy && !perfscope::advice(*occupancy).empty();
}

}  // namespace

int ENTRY() {
  PERFSCOPE_FUNCTION();
  const std::string label = "label";
  { PERFSCOPE_SCOPE(label); }
  { PERFSCOPE_ITERATION("step"); }
  const perfscope::Parent parent = perfscope::current();
  {
    perfscope::TaskScope task("label");
    task.suspend();
    task.resume();
  }
  const perfscope::Scope scope("scope", parent);
  scope.add_flops(1.0);
  scope.add_bytes(1);
  scope.add_items(1U);
  perfscope::begin_region("io");
  perfscope::end_region("io");
  perfscope::set_metadata("grid", 512);
  if (!reads_a_measurement() || !advises_on_occupancy()) return 3;
  const perfscope::Profile profile = perfscope::snapshot();
  if (profile.find({"never"}) == nullptr) return 0;
  perfscope::configure(perfscope::Config{});
  perfscope::reset();
  const perfscope::Status status = perfscope::write(profile, "stdout");
  return status && perfscope::flush() ? 1 : 2;
}
