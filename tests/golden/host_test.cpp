#include <thread>

#include "recorded.hpp"

namespace {

class Golden : public Recording {
 protected:
  /// Two threads, one of which is at work for the whole of the other's call.
  static void assemble(std::uint64_t step) {
    PERFSCOPE_SCOPE("assemble");
    const perfscope::Parent parent = perfscope::current();
    const perfscope::Scope rows("rows", parent);
    rows.add_items(3000);
    pass(900'000 + 7001 * (step % 5));
    std::thread([parent] {
      const perfscope::Scope others("rows", parent);
      others.add_items(1000);
      pass(300'000);
    }).join();
  }

  /// Slower at each step.
  static void solve(std::uint64_t step) {
    const perfscope::Scope scope("solve");
    scope.add_flops(2e6);
    scope.add_bytes(8'000'000);
    pass(500'000 + 90'000 * step);
    for (std::uint64_t i = 0; i < 50; ++i) call("dot", 4000 + 500 * (i % 4));
  }
};

TEST_F(Golden, HostRun) {
  pass(3'000'000);
  const perfscope::Scope still_open("main");
  perfscope::begin_region("read, \"mesh\"=\xc3\xa9\xff");
  pass(12'345'678);
  perfscope::end_region("read, \"mesh\"=\xc3\xa9\xff");
  for (std::uint64_t step = 0; step < 24; ++step) {
    PERFSCOPE_ITERATION("step");
    call("tables", step == 0 ? 40'000'000 : 20'000);
    assemble(step);
    solve(step);
    pass(1000);
  }
  perfscope::end_region("never begun");
  golden::expect_recorded("host");
}

TEST_F(Golden, SampledRun) {
  start_sampling();
  {
    PERFSCOPE_SCOPE("loop");
    for (std::uint64_t i = 0; i < 100'000; ++i) {
      const perfscope::Scope scope("hot");
      scope.add_items(2);
      pass(40 + 20 * (i % 3));
    }
  }
  golden::expect_recorded("sampled");
}

}  // namespace
