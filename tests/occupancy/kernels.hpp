// What the occupancy tests share.
#ifndef PERFSCOPE_TESTS_OCCUPANCY_KERNELS_HPP
#define PERFSCOPE_TESTS_OCCUPANCY_KERNELS_HPP

#include <cstddef>
#include <perfscope/profile/occupancy.hpp>
#include <random>
#include <sstream>
#include <string>

namespace occupancy_tests {

using perfscope::KernelResources;
using perfscope::Limiter;
using perfscope::Occupancy;

inline constexpr std::size_t kib = 1024;

inline std::string show(const KernelResources& k) {
  std::ostringstream text;
  text << "KernelResources{" << k.threads_per_block << ", " << k.registers_per_thread << ", "
       << k.static_shared_bytes << ", " << k.dynamic_shared_bytes << ", "
       << k.max_dynamic_shared_bytes << ", " << k.carve_out_percent << ", " << k.barriers << ", "
       << k.scalar_registers << ", " << k.accumulator_registers << ", " << k.wave_size << ", "
       << k.max_threads_per_block << '}';
  return text.str();
}

/// The same kernels on every run. Most can launch, and round figures make limits tie often.
class RandomKernels {
 public:
  KernelResources next() {
    KernelResources kernel;
    kernel.threads_per_block = one_in(2) ? 32 << up_to(5) : 1 + up_to(1055);
    kernel.registers_per_thread = up_to(one_in(2) ? 64 : 260);
    kernel.static_shared_bytes = one_in(2) ? bytes(50) : 0;
    kernel.dynamic_shared_bytes = one_in(2) ? bytes(one_in(2) ? 16 : 230) : 0;
    kernel.max_dynamic_shared_bytes = one_in(2) ? bytes(230) : 0;
    kernel.carve_out_percent = one_in(2) ? up_to(100) : -1;
    kernel.barriers = one_in(4) ? up_to(16) : 1;
    kernel.scalar_registers = up_to(108);
    kernel.accumulator_registers = one_in(4) ? up_to(260) : 0;
    return kernel;
  }

  int up_to(int most) { return static_cast<int>(engine_() % (static_cast<unsigned>(most) + 1)); }
  bool one_in(int count) { return up_to(count - 1) == 0; }

 private:
  std::size_t bytes(int max_kib) {
    return static_cast<std::size_t>(one_in(2) ? up_to(max_kib) * 1024 : up_to(max_kib * 1024));
  }

  std::mt19937 engine_{20240607};
};

}  // namespace occupancy_tests

#endif
