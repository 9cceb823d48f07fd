// The checks on what the real GPU backend records, on a simulated device.
#include "fixtures.hpp"
#include "gpu/fixture.hpp"

namespace {

GPU_SUITE(ChecksOnBackend);

TEST_P(ChecksOnBackend, SeeLaunchesTransfersAndDeviceTime) {
  let_polls_take_time();
  void* const device = on_device(800);
  void* const host = pinned(800);
  sim::declare(kernel, {1ms});
  const perfscope::Profile profile = perfscope::measure([&] {
    for (int i = 0; i < 3; ++i) {
      PERFSCOPE_SCOPE("loop");
      ok(gpu::copy_async("inputs", device, host, 800, nullptr));
      ok(gpu::launch("price", kernel, 10, 128, 0, nullptr));
    }
    ok(gpu::copy_async("results", host, device, 80, nullptr));
  });
  const perfscope::RegionAssertion loop = that(profile, {"loop"});
  EXPECT_THAT(loop.kernel_launches().equals(3), Passes());
  EXPECT_THAT(loop.transfers(perfscope::Direction::to_host).equals(0), Passes());
  EXPECT_THAT(that(profile).bytes_transferred().equals(2480), Passes());
  EXPECT_THAT(loop.occupancy().equals(perfscope::Percent{100}), Passes());
  EXPECT_THAT(loop.device_time(perfscope::Kind::kernel).at_most(3ms), Fails("3.01 ms"));
}

TEST_P(ChecksOnBackend, AScopeAroundLaunchesIsNoLaunch) {
  let_polls_take_time();
  const gpu::Stream other = new_stream();
  const perfscope::Profile profile = perfscope::measure([&] {
    {
      const gpu::KernelScope batch("batch");
      for (int i = 0; i < 3; ++i) ok(gpu::launch("k", kernel, 10, 128, 0, nullptr));
    }
    const gpu::KernelScope library("library");
    ok(gpu::copy_async("inputs", on_device(8), pinned(8), 8, nullptr));
    ok(enqueue(1ms));
    run("beside", 1ms, other);
  });
  EXPECT_THAT(that(profile, {"batch"}).kernel_launches().equals(3), Passes());
  EXPECT_THAT(that(profile, {"batch"}).occupancy().equals(perfscope::Percent{100}), Passes());
  EXPECT_THAT(that(profile, {"library"}).kernel_launches().equals(2), Passes());
}

}  // namespace
