// Checks that each kernel does just the work that it is credited with. It needs no test framework,
// so that scripts/cross-check can build it for other CPUs.
#include <cstdio>
#include <numeric>
#include <vector>

#include "roofline/kernels.hpp"
#include "roofline/throughput.hpp"

namespace {

using namespace perfscope::tool;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("\nFAILED: %s\n", what);
  failures += holds ? 0 : 1;
}

void check(const ComputeKernel& kernel) {
  std::printf(" %zux%zu", kernel.lanes, 8 * kernel.lane_bytes);
  const std::size_t start = kernel.lanes * kernel.chains * (kernel.chains + 1) / 2;
  expect(kernel.run(7, 1) == static_cast<double>(start << 7U), "every lane doubles at each step");
  expect(kernel.run(2, 2) == static_cast<double>(start * 9), "each step multiplies and adds");
}

void check_memory(const Kernels& kernels) {
  constexpr std::uint64_t count = 3 * block_bytes / sizeof(std::uint64_t);
  alignas(block_bytes) static std::uint64_t array[count + 1];
  std::iota(array, array + count + 1, 1U);
  expect(kernels.read.run(array, 3 * block_bytes, 5) == 5 * count * (count + 1) / 2,
         "each pass reads every word once");

  std::vector<std::uint64_t> wanted(array, array + count + 1);
  for (std::size_t i = 0; i < count / 2; ++i) wanted[i] += 5 * wanted[i + count / 2];
  kernels.update.run(array, 3 * block_bytes, 5);
  expect(std::equal(wanted.begin(), wanted.end(), array), "each pass updates the first half once");
}

void check_windows() {
  Throughput::WorkByWindow tally;
  tally.add(1, 0, 0.5);
  tally.add(8, 0.5, 2.5);
  tally.add(6, 5.5, 8.5);
  expect(tally.in_window == decltype(tally.in_window){3, 4, 2, 0, 0, 1},
         "work is shared among the windows that it spans");
}

}  // namespace

int main() {
  const Kernels kernels = best_kernels();
  std::printf("%s:", kernels.instructions);
  expect(kernels.compute.size() >= 2, "there are kernels of both precisions");
  for (const ComputeKernel& kernel : kernels.compute) check(kernel);
  check_memory(kernels);
  check_windows();
  std::puts(failures == 0 ? ": right" : "");
  return failures == 0 ? 0 : 1;
}
