#include <perfscope/analysis/merge.hpp>
#include <perfscope/analysis/runs.hpp>
#include <perfscope/analysis/what_if.hpp>
#include <perfscope/profile/labels.hpp>

#include "profiles.hpp"

namespace {

/// The changes that gain at least a hundredth of a second, as in "link_bandwidth 250 ms".
std::string gains_in(const Profile& profile, const perfscope::WhatIf& question = {}) {
  std::string text;
  for (const perfscope::Estimate& each : perfscope::what_if(profile, question)) {
    const auto gain = (profile.elapsed - each.elapsed + 500us) / 1ms;
    if (gain >= 10) text += each.resource + ' ' + std::to_string(gain) + " ms; ";
  }
  return text;
}

TEST(WhatIf, GainsOnlyUntilSomethingElseIsTheLimit) {
  OnDevice run;
  run.take(700ms, 1000ms, 700ms);
  EXPECT_EQ(gains_in(run), "link_bandwidth 300 ms; ");
  run.take(400ms, 600ms);
  run.kernel.bytes = 300'000'000'000;
  EXPECT_EQ(gains_in(run),
            "overlapped_copies 400 ms; link_bandwidth 300 ms; device_memory_bandwidth 200 ms; ");
  run.kernel.bytes = 200'000'000'000;  // Half of its time, which no faster arithmetic shortens.
  EXPECT_EQ(gains_in(run, {10, {"kernel"}, {}}),
            "link_bandwidth 540 ms; overlapped_copies 400 ms; region 360 ms; "
            "device_compute_rate 200 ms; ");
}

TEST(WhatIf, ItMakesNoDifferenceWhetherRanksShareAnIndexOfTheirGpus) {
  Profile job;
  for (std::uint64_t rank = 0; rank < 4; ++rank) {
    OnDevice run;
    run.take(800ms, 0ms);
    run.device.index = rank;
    perfscope::detail::metadatum(run.metadata, "rank").set(rank);
    job = perfscope::merge(job, run);
  }
  ASSERT_EQ(job.devices.size(), 4U);
  EXPECT_EQ(gains_in(job), "device_compute_rate 400 ms; host_speed 100 ms; ");
  EXPECT_EQ(perfscope::analysis::gpu_use_of(job).transfers_alone, 0);
}

TEST(WhatIf, AKernelThatWaitsForItsLaunchGainsNothingFromTheDevice) {
  OnDevice run;
  run.kernel.calls = 100'000;
  run.kernel.host = even_calls(run.kernel.calls, 1s);
  run.take(400ms, 0ms);
  EXPECT_EQ(gains_in(run), "launch_latency 500 ms; ");
}

TEST(WhatIf, TellsComputingFromStreamingOnlyWithEvidence) {
  OnHost run;
  EXPECT_EQ(gains_in(run), "host_speed 500 ms; ");
  EXPECT_EQ(gains_in(run, {2, {}, 10e9}), "host_speed 500 ms; ");
  run.solve.bytes = 8'000'000'000;
  EXPECT_EQ(gains_in(run), "host_speed 500 ms; ");
  EXPECT_EQ(gains_in(run, {2, {}, 10e9}), "host_memory_bandwidth 400 ms; host_speed 100 ms; ");
  EXPECT_EQ(gains_in(run, {2, {}, 100e9}), "host_compute_rate 400 ms; host_speed 100 ms; ");
  EXPECT_EQ(gains_in(run, {2, {}, 25e9}), "host_speed 500 ms; ");
  EXPECT_EQ(gains_in(run, {2, {}, 2e9}), "host_speed 500 ms; ");  // It ran from a cache.
}

TEST(WhatIf, DeclaredBytesCoverWhatIsBeneathTheirRegion) {
  OnHost run;
  run.regions[0].bytes = 10'000'000'000;
  EXPECT_EQ(gains_in(run, {2, {}, 10e9}), "host_memory_bandwidth 500 ms; ");
}

TEST(WhatIf, SleepGetsNoFaster) {
  OnHost run;
  run.watch().user_time = 0ms;
  EXPECT_EQ(gains_in(run), "host_speed 100 ms; ");
}

TEST(WhatIf, TimeInFencedKernelsAndTheirCopiesIsTheDevices) {
  Sketch run;
  perfscope::detail::add_to_tag(run.add("axpy", Kind::kernel, 50, 700ms), "timing", "fenced");
  Region& copy = run.add("x <- mirror", Kind::transfer, 50, 200ms);
  copy.direction = perfscope::Direction::to_device;
  copy.bytes = 4'000'000'000;
  EXPECT_EQ(gains_in(run), "device_compute_rate 350 ms; link_bandwidth 100 ms; host_speed 50 ms; ");
}

TEST(WhatIf, AFenceWaitsForWhateverWasLaunched) {
  Sketch run;
  perfscope::detail::add_to_tag(run.add("axpy", Kind::kernel, 50, 1ms), "timing", "launch");
  run.add("fence", Kind::wait, 50, 600ms);
  run.add("mirror <- x", Kind::transfer, 50, 300ms).direction = perfscope::Direction::to_host;
  EXPECT_EQ(gains_in(run), "device_speed 450 ms; host_speed 50 ms; ");
}

TEST(WhatIf, AFenceForTimedKernelsIsNotCountedTwice) {
  OnDevice run;
  run.take(600ms, 0ms);
  const std::string without = gains_in(run);
  run.add("fence", Kind::wait, 100, 590ms);
  EXPECT_EQ(gains_in(run), without);
}

TEST(WhatIf, CountsNestedMatchesOnceAndLeavesOutOverhead) {
  OnHost run;
  run.overhead = run.regions[0].overhead = 200ms;
  EXPECT_EQ(gains_in(run, {4, {"*"}, {}}), "host_speed 600 ms; region 600 ms; ");
}

}  // namespace
