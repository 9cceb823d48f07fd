// The loops that measure a machine, in the best instructions that this CPU has.

#ifndef PERFSCOPE_TOOLS_ROOFLINE_KERNELS_HPP
#define PERFSCOPE_TOOLS_ROOFLINE_KERNELS_HPP

#include <cstddef>
#include <cstdint>
#include <vector>

namespace perfscope::tool {

/// Multiply-adds on values that stay in registers.
struct ComputeKernel {
  std::size_t lanes;
  std::size_t lane_bytes;
  std::size_t chains;  ///< Independent vectors. Number i starts with i + 1 in each lane.
  /// Does `x += x * growth` to each, `steps` times over, and returns the sum of all lanes.
  double (*run)(std::size_t steps, double growth);

  [[nodiscard]] double flops_per_step() const { return static_cast<double>(2 * lanes * chains); }
};

/// The address and the size of a memory kernel's array are multiples of this.
inline constexpr std::size_t block_bytes = 4096;

struct MemoryKernel {
  double traffic;  ///< The bytes that a pass loads and stores, for each byte of the array.
  /// Returns the sum of all that it read, if it stores nothing.
  std::uint64_t (*run)(std::uint64_t* array, std::size_t bytes, std::size_t passes);
};

struct Kernels {
  const char* instructions;
  std::vector<ComputeKernel> compute;  ///< Double and then single, each from scalar to the widest.
  MemoryKernel read;
  MemoryKernel update;  ///< Adds the second half of the array to the first.
};

Kernels best_kernels();

}  // namespace perfscope::tool

#endif
