#include "profiles.hpp"

namespace {

TEST(Ranking, KeepsTheFiveLargestGains) {
  OnDevice run;
  run.take(440ms, 450ms);
  std::swap(run.copy.gpu->pageable_bytes, run.copy.gpu->pinned_bytes);
  run.use(128, 0);
  run.launch.local_bytes = 512;
  run.kernel.host.first = 110ms;
  expect_found(run,
               "transfers_dominate in copy, 450 ms; no_overlap in copy, 440 ms; slow_first_call in "
               "kernel, 106 ms; pageable_copies in copy; spills in kernel");
}

TEST(Ranking, PutsWhatHasNoGainLast) {
  Sketch run;
  run.add("solve", Kind::host, 100, 200ms).host.first = 152ms;
  expect_found(run, "slow_first_call in solve, 150 ms; unannotated_time in main");
  const perfscope::Metadatum figure = perfscope::findings(run)[0].figures.at(0);
  EXPECT_EQ(figure.key, "first_ns");
  EXPECT_EQ(*figure.value.get_if<double>(), 152e6);
}

TEST(Ranking, PutsWhatDistortsTheRestFirst) {
  OnHost run;
  run.solve.host.first = 508ms;
  run.unoptimised_files = 1;
  run.preempted = 250ms;
  expect_found(run, "shared_cores, 250 ms; unoptimised_build; slow_first_call in solve, 500 ms");
}

TEST(Ranking, AddsUpAFaultThatIsSmallInEachRegion) {
  OnHost run;
  run.solve.host.first = 68ms;
  expect_healthy(run);
  run.other.host.first = 52ms;
  expect_found(run, "slow_first_call in solve +1, 110 ms");
}

TEST(Ranking, SaysNothingOfAShortOrEmptyRun) {
  Profile run;
  expect_healthy(run);
  run.unoptimised_files = 1;
  run.elapsed = 49ms;
  expect_healthy(run);
  run.elapsed = 50ms;
  expect_found(run, "unoptimised_build");
}

TEST(Ranking, TakesAnyDepth) {
  Sketch run;
  run.regions[0].host.self = {};
  run.regions.resize(30'000, run.regions[0]);
  for (std::size_t id = 1; id < run.regions.size(); ++id) {
    run.regions[id].id = id;
    run.regions[id].parent = id - 1;
  }
  run.regions.back().name = "deepest";
  run.regions.back().kind = Kind::wait;
  run.regions.back().host.self = 1s;
  expect_found(run, "barriers in deepest");
}

}  // namespace
