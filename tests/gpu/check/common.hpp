#ifndef PERFSCOPE_TESTS_GPU_CHECK_COMMON_HPP
#define PERFSCOPE_TESTS_GPU_CHECK_COMMON_HPP

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <perfscope.hpp>
#include <string>

namespace gpu = perfscope::cuda;

inline int failures = 0;

inline void expect(bool holds, const std::string& claim) {
  std::printf("%s %s\n", holds ? "ok    " : "FAILED", claim.c_str());
  failures += holds ? 0 : 1;
}

inline void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  expect(false, std::string("a call that had to work gave ") + cudaGetErrorName(error));
  std::exit(1);
}

inline cudaStream_t new_stream() {
  cudaStream_t stream{};
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event{};
  must(cudaEventCreate(&event));
  return event;
}

inline double microseconds(perfscope::Duration time) {
  return static_cast<double>(time.count()) / 1e3;
}

inline perfscope::Region region_named(const char* name) {
  const perfscope::Profile profile = perfscope::snapshot();
  const perfscope::Region* const region = profile.find({name});
  return region != nullptr ? *region : perfscope::Region{};
}

inline std::uint64_t timed_calls(const char* name) {
  const perfscope::Region region = region_named(name);
  return region.device ? region.device->calls : 0;
}

/// Each `Number` is a kernel that has not been loaded yet.
template <int Number = 0>
__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles + Number;) {
  }
}

inline constexpr long long a_millisecond_or_so = 2'000'000;

#endif
