// Times from events against CUPTI's own, on a stream that is kept busy.

#ifndef PERFSCOPE_TESTS_GPU_CHECK_CUPTI_HPP
#define PERFSCOPE_TESTS_GPU_CHECK_CUPTI_HPP

#include <cupti.h>

#include <atomic>
#include <cmath>
#include <vector>

#include "common.hpp"
#include "costs.hpp"

inline std::atomic<std::uint64_t> traced_nanoseconds;

inline void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most) {
  *size = std::size_t{4} << 20U;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most = 0;
}

/// Later versions of these records begin with the same fields. Kernels of two blocks only keep the
/// stream busy.
inline void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                 std::size_t size) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, size, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto* const copy = reinterpret_cast<CUpti_ActivityMemcpy3*>(record);
      traced_nanoseconds += copy->end - copy->start;
    } else if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto* const kernel = reinterpret_cast<CUpti_ActivityKernel4*>(record);
      if (kernel->gridX == 1) traced_nanoseconds += kernel->end - kernel->start;
    }
  }
  std::free(buffer);
}

template <class Work>
void compare_with_cupti(const std::string& name, cudaStream_t stream, bool must_agree, Work work) {
  constexpr int calls = 50;
  const auto run = [&] {
    spin<><<<2, 1, 0, stream>>>(20 * a_millisecond_or_so);
    const perfscope::Profile profile = perfscope::measure([&] {
      for (int i = 0; i < calls; ++i) must(work());
    });
    must(cudaDeviceSynchronize());
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return microseconds(profile.regions.at(0).device.value().total) / calls;
  };
  run();
  traced_nanoseconds = 0;
  const double by_events = run();
  const double traced = static_cast<double>(traced_nanoseconds) / 1e3 / calls;
  const std::string figures = name + ": " + std::to_string(by_events) + " us by events, " +
                              std::to_string(traced) + " us by CUPTI";
  if (must_agree)
    return expect(std::abs(by_events - traced) <= std::max(5.0, 0.02 * traced), figures);
  std::printf("       %s\n", figures.c_str());
}

inline void check_cupti() {
  const cudaStream_t stream = new_stream();
  const auto launch = [stream](int) { spin<><<<2, 1, 0, stream>>>(0); };
  print_cost("a launch", launch);
  const bool tracing =
      cuptiActivityRegisterCallbacks(give_buffer, read_buffer) == CUPTI_SUCCESS &&
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) == CUPTI_SUCCESS;
  expect(tracing, "CUPTI can trace");
  if (!tracing) return;
  print_cost("a launch under CUPTI", launch);

  for (const long long cycles :
       {a_millisecond_or_so / 100, a_millisecond_or_so / 10, a_millisecond_or_so}) {
    compare_with_cupti("kernel", stream, true,
                       [&] { return gpu::launch("k", spin<>, 1, 32, 0, stream, cycles); });
  }

  constexpr std::size_t bytes = std::size_t{16} << 20U;
  std::vector<char> pageable(bytes);
  void* pinned = nullptr;
  void* device = nullptr;
  must(cudaMallocHost(&pinned, bytes));
  must(cudaMalloc(&device, bytes));
  compare_with_cupti("pinned, to device", stream, true,
                     [&] { return gpu::copy_async("c", device, pinned, bytes, stream); });
  compare_with_cupti("pinned, to host", stream, true,
                     [&] { return gpu::copy_async("c", pinned, device, bytes, stream); });
  // A pageable copy blocks the host, so its stream cannot be kept busy.
  compare_with_cupti("pageable, to device", stream, false,
                     [&] { return gpu::copy_async("c", device, pageable.data(), bytes, stream); });
}

#endif
