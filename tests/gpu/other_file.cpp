#include "vendor.hpp"

gpu::Error ENTRY(void (*kernel)(), int* to, const int* from) {
  const gpu::KernelScope scope("scope");
  scope.add_items(1);
  const gpu::Error error = gpu::launch("launch", kernel, 1, 32, 0, nullptr);
  return error != GPU(Success) ? error : gpu::copy_async("copy", to, from, sizeof *to);
}
