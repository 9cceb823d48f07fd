#include <numeric>
#include <vector>

#include "../gpu/fixture.hpp"
#include "recorded.hpp"

namespace {

class GoldenGpu : public OnGpu {
 protected:
  static constexpr std::size_t bytes = 4'000'000;

  void SetUp() override {
    OnGpu::SetUp();
    set_clock([] { return static_cast<std::uint64_t>(sim::now().count()); });
    perfscope::Config config;
    config.values = true;
    configure(config);
    perfscope::reset();
  }

  static void update() { sim::advance(1ns); }  // A body, so that no linker folds it with `kernel`.

  static void launch_update(unsigned block, gpu::Stream stream) {
    const unsigned grid = 1'000'000 / block;
    const gpu::KernelScope scope("update", update, grid, block, 1024, stream);
    scope.add_flops(4e9);
    scope.add_bytes(100'000'000);
    ok(GPU(LaunchKernel)(reinterpret_cast<const void*>(update), grid, block, nullptr, 1024,
                         stream));
    sim::advance(4us);
  }
};
INSTANTIATE_TEST_SUITE_P(, GoldenGpu, each_runtime());

TEST_P(GoldenGpu, Run) {
  sim::Kernel code;
  code.duration = 2ms;
  code.registers = 128;
  code.static_shared_bytes = 4096;
  code.local_bytes = 256;
  code.load_delay = 30ms;
  sim::declare(update, code);

  std::vector<int> input(bytes / sizeof(int));
  std::iota(input.begin(), input.end(), 0);
  void* const device = on_device(bytes);
  void* const result = pinned(bytes);
  const gpu::Stream streams[] = {new_stream(), new_stream()};
  sim::advance(5ms);
  for (int step = 0; step < 20; ++step) {
    PERFSCOPE_ITERATION("step");
    ok(gpu::copy_async("input", device, input.data(), bytes, streams[0]));
    launch_update(step % 4 == 0 ? 128 : 256, streams[0]);
    {
      const gpu::TransferScope scope("result", result, device, bytes, streams[1]);
      ok(GPU(MemcpyAsync)(result, device, bytes, GPU(MemcpyDefault), streams[1]));
    }
    {
      const gpu::KernelScope around("reduce", streams[0]);
      run("tiny", 1us, streams[0]);
    }
    sim::drain();
  }
  ok(GPU(SetDevice)(1));
  run("second device", 3ms);
  sim::drain();
  run("still running", 1ms);
  golden::expect_recorded("gpu");
}

}  // namespace
