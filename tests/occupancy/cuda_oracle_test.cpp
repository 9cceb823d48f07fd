// Compares the calculator with the CUDA toolkit's cuda_occupancy.h.
#include <gtest/gtest.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>

#include <perfscope/analysis/gpu/occupancy.hpp>
#include <string>

#include "kernels.hpp"

namespace occupancy_tests {
namespace {

/// What the driver would report, since the header has no table of these.
struct Device {
  int major, minor, threads;
  std::size_t shared_kib, opt_in_kib;
};

constexpr Device devices[] = {
    {5, 0, 2048, 64, 48},    {5, 2, 2048, 96, 48},    {5, 3, 2048, 64, 48},
    {6, 0, 2048, 64, 48},    {6, 1, 2048, 96, 48},    {6, 2, 2048, 64, 48},
    {7, 0, 2048, 96, 96},    {7, 2, 2048, 96, 96},    {7, 5, 1024, 64, 64},
    {8, 0, 2048, 164, 163},  {8, 6, 1536, 100, 99},   {8, 7, 1536, 164, 163},
    {8, 8, 1536, 100, 99},   {8, 9, 1536, 100, 99},   {9, 0, 2048, 228, 227},
    {10, 0, 2048, 228, 227}, {10, 1, 1536, 228, 227}, {10, 3, 2048, 228, 227},
    {11, 0, 1536, 228, 227}, {12, 0, 1536, 100, 99},  {12, 1, 1536, 100, 99}};

std::string name_of(const Device& device) {
  return "sm_" + std::to_string(device.major * 10 + device.minor);
}
void PrintTo(const Device& device, std::ostream* out) { *out << name_of(device); }

cudaOccDeviceProp properties_of(const Device& device) {
  const bool small_blocks = name_of(device) == "sm_53" || name_of(device) == "sm_62";
  cudaOccDeviceProp properties;
  properties.computeMajor = device.major;
  properties.computeMinor = device.minor;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = device.threads;
  properties.regsPerBlock = small_blocks ? 32768 : 65536;
  properties.regsPerMultiprocessor = 65536;
  properties.warpSize = 32;
  properties.sharedMemPerBlock = 48 * kib;
  properties.sharedMemPerMultiprocessor = device.shared_kib * kib;
  properties.numSms = 1;
  properties.sharedMemPerBlockOptin = device.opt_in_kib * kib;
  properties.reservedSharedMemPerBlock = device.major >= 8 ? kib : 0;
  return properties;
}

cudaOccFuncAttributes attributes_of(const KernelResources& kernel) {
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = 1024;
  attributes.numRegs = kernel.registers_per_thread;
  attributes.sharedSizeBytes = kernel.static_shared_bytes;
  if (kernel.max_dynamic_shared_bytes != 0) attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = kernel.max_dynamic_shared_bytes;
  attributes.numBlockBarriers = kernel.barriers;
  return attributes;
}

/// Not the header's mask of limiting factors, which has stale bits when barriers are the limit.
int blocks_allowed(const cudaOccResult& result, Limiter limiter) {
  switch (limiter) {
    case Limiter::warps: return result.blockLimitWarps;
    case Limiter::blocks: return result.blockLimitBlocks;
    case Limiter::registers: return result.blockLimitRegs;
    case Limiter::shared_memory: return result.blockLimitSharedMem;
    case Limiter::barriers: return result.blockLimitBarriers;
    default: return -1;
  }
}

class CudaOracle : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    cudaOccResult result{};
    int best_block = 0;
    if (ask({32}, result, best_block) == CUDA_OCC_ERROR_UNKNOWN_DEVICE) {
      GTEST_SKIP() << "this cuda_occupancy.h does not know " << name_;
    }
  }

  [[nodiscard]] testing::AssertionResult agrees(const KernelResources& kernel) const {
    cudaOccResult result{};
    int best_block = 0;
    const cudaOccError error = ask(kernel, result, best_block);
    const Occupancy ours = perfscope::estimate_occupancy(name_, kernel).value();
    const int blocks = result.activeBlocksPerMultiprocessor;
    if (error == CUDA_OCC_SUCCESS && ours.blocks_per_unit == blocks &&
        blocks_allowed(result, ours.limiter) == blocks && ours.best_block_size == best_block &&
        ours.max_warps_per_unit * 32 == GetParam().threads) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << show(kernel) << ": " << ours.blocks_per_unit << " blocks by "
           << to_string(ours.limiter) << ", best size " << ours.best_block_size
           << "; the header has " << blocks << ", best size " << best_block << ", error " << error;
  }

 private:
  cudaOccError ask(const KernelResources& kernel, cudaOccResult& result, int& best_block) const {
    const cudaOccFuncAttributes attributes = attributes_of(kernel);
    cudaOccDeviceState state;
    state.carveoutConfig = kernel.carve_out_percent;
    const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
        &result, &properties_, &attributes, &state, kernel.threads_per_block,
        kernel.dynamic_shared_bytes);
    if (error != CUDA_OCC_SUCCESS) return error;
    int grid = 0;
    return cudaOccMaxPotentialOccupancyBlockSize(&grid, &best_block, &properties_, &attributes,
                                                 &state, kernel.dynamic_shared_bytes);
  }

  const std::string name_ = name_of(GetParam());
  const cudaOccDeviceProp properties_ = properties_of(GetParam());
};

TEST_P(CudaOracle, AgreesOnEveryWarpAndRegisterCount) {
  for (int threads = 32; threads <= 1056; threads += 32) {
    for (int registers = 0; registers <= 257; ++registers) {
      ASSERT_TRUE(agrees({threads, registers}));
    }
  }
}

TEST_P(CudaOracle, AgreesOnBothSidesOfEverySharedMemoryStep) {
  for (std::size_t step = 0; step <= 229 * kib; step += 128) {
    for (const std::size_t bytes : {step, step + 1}) {
      ASSERT_TRUE(agrees({32, 16, bytes}));
      ASSERT_TRUE(agrees({32, 16, 0, bytes, bytes}));
    }
  }
}

TEST_P(CudaOracle, AgreesOnRandomKernels) {
  RandomKernels kernels;
  for (int i = 0; i < 20000; ++i) ASSERT_TRUE(agrees(kernels.next()));
}

INSTANTIATE_TEST_SUITE_P(Occupancy, CudaOracle, testing::ValuesIn(devices));

}  // namespace
}  // namespace occupancy_tests

#else

TEST(CudaOracle, IsInstalled) { GTEST_SKIP() << "cuda_occupancy.h was not found"; }

#endif
