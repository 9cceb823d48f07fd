#ifndef PERFSCOPE_TESTS_GPU_SIMULATOR_API_HPP
#define PERFSCOPE_TESTS_GPU_SIMULATOR_API_HPP

// Lets one source serve both vendors: GPU(EventRecord) is cudaEventRecord or hipEventRecord, and
// GPU(Stream_t) or GPU(Success) work alike. What differs by more than the prefix is in sim::api.

#include <cstddef>

#if defined(SIMULATE_CUDA)
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#elif defined(SIMULATE_HIP)
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#else
#error "Link simulated_cuda or simulated_hip, which define SIMULATE_CUDA or SIMULATE_HIP"
#endif

namespace sim::api {

using Error = GPU(Error_t);
using Event = GPU(Event_t);
using Graph = GPU(Graph_t);
using GraphExec = GPU(GraphExec_t);
using Stream = GPU(Stream_t);

#if defined(SIMULATE_CUDA)
inline constexpr bool is_cuda = true;
using DeviceProp = cudaDeviceProp;
using PointerAttributes = cudaPointerAttributes;
inline Error malloc_host(void** pointer, std::size_t bytes) {
  return cudaMallocHost(pointer, bytes);
}
inline Error free_host(void* pointer) { return cudaFreeHost(pointer); }
#else
inline constexpr bool is_cuda = false;
using DeviceProp = hipDeviceProp_t;
using PointerAttributes = hipPointerAttribute_t;
inline Error malloc_host(void** pointer, std::size_t bytes) {
  return hipHostMalloc(pointer, bytes, 0);
}
inline Error free_host(void* pointer) { return hipHostFree(pointer); }
#endif

inline Error instantiate(GraphExec* executable, Graph graph) {
  return GPU(GraphInstantiateWithFlags)(executable, graph, 0);
}

/// The vendors' macros for this are C-style casts.
// NOLINTNEXTLINE(performance-no-int-to-ptr)
// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline Stream per_thread_stream() { return reinterpret_cast<Stream>(std::size_t{2}); }

}  // namespace sim::api

#endif
