// What `launch` records against the runtime's own calculator.

#ifndef PERFSCOPE_TESTS_GPU_CHECK_OCCUPANCY_HPP
#define PERFSCOPE_TESTS_GPU_CHECK_OCCUPANCY_HPP

#include "common.hpp"

/// Keeps about `Values` registers and `SingleWriter` floats of shared memory alive.
template <int Values, int SingleWriter>
__global__ void hungry(float* data) {
  if (data == nullptr) return;
  __shared__ float shared[SingleWriter];
  float values[Values];
#pragma unroll
  for (int i = 0; i < Values; ++i) values[i] = data[i * blockDim.x + threadIdx.x];
  shared[threadIdx.x % SingleWriter] = values[0];
  __syncthreads();
  for (int round = 0; round < data[0]; ++round) {
#pragma unroll
    for (int i = 0; i < Values; ++i)
      values[i] = values[i] * values[(i + 1) % Values] + shared[(round + i) % SingleWriter];
  }
#pragma unroll
  for (int i = 0; i < Values; ++i) data[i * blockDim.x + threadIdx.x] = values[i];
}

inline void compare_occupancy(const char* name, void (*kernel)(float*)) {
  cudaFuncAttributes attributes{};
  must(cudaFuncGetAttributes(&attributes, kernel));
  int cases = 0;
  int agreed = 0;
  for (const int threads : {32, 64, 96, 128, 192, 256, 384, 512, 768, 1024}) {
    for (const int shared : {0, 1000, 8192, 20'000, 40'000, 60'000, 100'000, 200'000}) {
      if (threads > attributes.maxThreadsPerBlock || shared > attributes.maxDynamicSharedSizeBytes)
        continue;
      int expected = 0;
      must(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&expected, kernel, threads, shared));
      const perfscope::Profile profile = perfscope::measure(
          [&] { must(gpu::launch("k", kernel, 1, threads, shared, nullptr, nullptr)); });
      const int found =
          profile.regions.at(0).occupancy.value_or(perfscope::Occupancy{}).blocks_per_unit;
      ++cases;
      agreed += found == expected ? 1 : 0;
      if (found != expected)
        std::printf("  %d threads, %d B: %d blocks, not %d\n", threads, shared, found, expected);
    }
  }
  expect(cases > 0 && agreed == cases,
         std::string(name) + ", " + std::to_string(attributes.numRegs) + " registers: " +
             std::to_string(agreed) + " of " + std::to_string(cases) + " configurations agree");
}

inline void check_occupancy() {
  int opt_in = 0;
  must(cudaDeviceGetAttribute(&opt_in, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  must(cudaFuncSetAttribute(hungry<8, 1>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                            opt_in - 1024));
  must(cudaFuncSetAttribute(hungry<8, 2>, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  compare_occupancy("light", hungry<2, 1>);
  compare_occupancy("medium", hungry<48, 256>);
  compare_occupancy("heavy", hungry<150, 4096>);
  compare_occupancy("opt-in", hungry<8, 1>);
  compare_occupancy("carve-out", hungry<8, 2>);
}

#endif
