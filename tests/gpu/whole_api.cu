// Uses every GPU name, header-only, and goes on whether or not there is a device.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

#include <perfscope.hpp>

#ifdef __HIPCC__
namespace gpu = perfscope::hip;
#else
namespace gpu = perfscope::cuda;
#endif

template <class T>
__global__ void fill(T* data, T value) {
  if (data != nullptr) data[threadIdx.x] = value;
}

__global__ void nothing() {}

int main() {
  PERFSCOPE_FUNCTION();
  {
    const gpu::KernelScope scope("chevrons");
    scope.add_flops(32);
    fill<float><<<1, 32>>>(nullptr, 1);
  }
  {
    const gpu::KernelScope scope("with geometry", nothing, 4, 64);
    nothing<<<4, 64>>>();
  }
  static_cast<void>(gpu::launch("launch", fill<double>, 2, dim3(8, 8), 0, 0, NULL, 1));

  int from = 1;
  int to = 0;
  { const gpu::TransferScope scope("scope", perfscope::Direction::to_device, 100, 0); }
  static_cast<void>(gpu::copy_async("copy", &to, &from, sizeof to, 0));
  gpu::finish();
}
