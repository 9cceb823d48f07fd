// Compares the calculator with the occupancy that LLVM's AMDGPU back end prints for each kernel.
#include <gtest/gtest.h>

#ifdef PERFSCOPE_LLC
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <perfscope/analysis/gpu/occupancy.hpp>
#include <string>
#include <vector>

#include "kernels.hpp"

namespace occupancy_tests {
namespace {

struct Target {
  const char* name;
  int wave_size;
  bool has_accumulators;
};

constexpr Target targets[] = {
    {"gfx906", 64, false},  {"gfx908", 64, true},   {"gfx90a", 64, true},   {"gfx942", 64, true},
    {"gfx1030", 32, false}, {"gfx1030", 64, false}, {"gfx1100", 32, false}, {"gfx1100", 64, false}};

void PrintTo(const Target& target, std::ostream* out) {
  *out << target.name << "_wave" << target.wave_size;
}

/// A kernel with the registers that LLVM counted, which include some of its own.
struct Compiled {
  KernelResources kernel;
  int waves_per_simd = 0;
};

/// Clobbering a register makes the kernel use all those up to it.
void write_kernel(std::ostream& out, std::size_t id, const KernelResources& kernel) {
  const std::size_t bytes = kernel.static_shared_bytes;
  const int threads = kernel.threads_per_block;
  const auto use = [&out](char file, int count) {
    if (count > 0) out << R"(call void asm sideeffect "", "~{)" << file << count - 1 << "}\"()\n";
  };
  if (bytes > 0)
    out << "@l" << id << " = internal addrspace(3) global [" << bytes << " x i8] undef\n";
  out << "define amdgpu_kernel void @k" << id << R"(() "amdgpu-flat-work-group-size"=")" << threads
      << ',' << threads << "\" {\n";
  if (bytes > 0) out << "store volatile i8 0, ptr addrspace(3) @l" << id << '\n';
  use('v', kernel.registers_per_thread);
  use('a', kernel.accumulator_registers);
  use('s', kernel.scalar_registers);
  out << "ret void\n}\n";
}

/// Empty if llc fails.
std::vector<Compiled> compile(const Target& target, const std::vector<KernelResources>& kernels) {
  const std::string path = testing::TempDir() + "occupancy_" + std::to_string(getpid()) + ".ll";
  std::ofstream source(path);
  for (std::size_t id = 0; id < kernels.size(); ++id) write_kernel(source, id, kernels[id]);
  source.close();

  const std::string command =
      "'" PERFSCOPE_LLC "' -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=" + std::string(target.name) +
      " -mattr=+wavefrontsize" + std::to_string(target.wave_size) + " -o - '" + path + "'";
  std::FILE* const assembly = popen(command.c_str(), "r");  // NOLINT(cert-env33-c)
  std::vector<Compiled> results;
  Compiled next;
  for (char line[256]; assembly != nullptr && std::fgets(line, sizeof line, assembly) != nullptr;) {
    // NOLINTBEGIN(cert-err34-c): a line that does not match is meant to be passed over.
    std::sscanf(line, "; NumSgprs: %d", &next.kernel.scalar_registers);
    std::sscanf(line, "; NumVgprs: %d", &next.kernel.registers_per_thread);
    std::sscanf(line, "; NumAgprs: %d", &next.kernel.accumulator_registers);
    std::sscanf(line, "; LDSByteSize: %zu", &next.kernel.static_shared_bytes);
    if (std::sscanf(line, "; Occupancy: %d", &next.waves_per_simd) != 1) continue;
    // NOLINTEND(cert-err34-c)
    next.kernel.threads_per_block = kernels.at(results.size()).threads_per_block;
    next.kernel.wave_size = target.wave_size;
    results.push_back(next);
  }
  if (assembly == nullptr || pclose(assembly) != 0) results.clear();
  std::remove(path.c_str());
  return results;
}

class LlvmOracle : public testing::TestWithParam<Target> {
 protected:
  /// Blocks of one wave leave nothing to round, so every step of a limit shows.
  const int wave = GetParam().wave_size;
  std::vector<KernelResources> kernels;

  static Occupancy estimate(const KernelResources& kernel) {
    return perfscope::estimate_occupancy(GetParam().name, kernel).value();
  }
  static int busiest_simd(const Occupancy& ours) { return (ours.warps_per_unit + 3) / 4; }

  void expect_agreement() const {
    const std::vector<Compiled> results = compile(GetParam(), kernels);
    ASSERT_EQ(results.size(), kernels.size());
    for (const auto& [kernel, waves_per_simd] : results) {
      const Occupancy ours = estimate(kernel);
      if (busiest_simd(ours) == waves_per_simd) continue;
      // LLVM does not round a register limit down to whole blocks. Nothing else may differ.
      ASSERT_TRUE(ours.limiter == Limiter::registers || ours.limiter == Limiter::scalar_registers ||
                  ours.limiter == Limiter::accumulator_registers)
          << show(kernel) << ": " << busiest_simd(ours) << " waves, not " << waves_per_simd;
      const int waves_per_block = (kernel.threads_per_block + wave - 1) / wave;
      ASSERT_EQ(ours.blocks_per_unit, waves_per_simd * 4 / waves_per_block) << show(kernel);
    }
  }
};

TEST_P(LlvmOracle, AgreesOnEveryRegisterCount) {
  for (int count = 1; count <= 256; ++count) {
    kernels.push_back({wave, count});
    if (count >= 70 && count <= 102)
      kernels.emplace_back(KernelResources{wave}).scalar_registers = count;
    if (GetParam().has_accumulators) {
      kernels.emplace_back(KernelResources{wave, 1 + count % 7}).accumulator_registers = count;
    }
  }
  expect_agreement();
}

TEST_P(LlvmOracle, AgreesOnEveryBlockSize) {
  for (int threads = wave; threads <= 1024; threads += wave) {
    kernels.push_back({threads});
    kernels.push_back({threads - wave + 1});
  }
  expect_agreement();
}

TEST_P(LlvmOracle, AgreesOnRandomKernels) {
  RandomKernels random;
  while (kernels.size() < 300) {
    KernelResources kernel = random.next();
    if (!GetParam().has_accumulators) kernel.accumulator_registers = 0;
    kernel.static_shared_bytes -= kernel.static_shared_bytes % 512;
    // Beyond these there is no such kernel to compile.
    if (kernel.threads_per_block <= 1024 && kernel.registers_per_thread <= 256 &&
        kernel.accumulator_registers <= 256 && kernel.scalar_registers <= 102) {
      kernels.push_back(kernel);
    }
  }
  expect_agreement();
}

// LLVM ignores that LDS comes in units of 512 bytes, so its figure holds for whole units only.
TEST_P(LlvmOracle, AgreesOnLdsOnceRoundedUp) {
  for (std::size_t bytes = 512; bytes <= 64 * kib; bytes += 512) {
    kernels.push_back({wave, 0, bytes - 511});
    kernels.push_back({wave, 0, bytes});
  }
  const std::vector<Compiled> results = compile(GetParam(), kernels);
  ASSERT_EQ(results.size(), kernels.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    const int ours = busiest_simd(estimate(results[i].kernel));
    const Compiled& rounded_up = results[i | 1U];
    ASSERT_EQ(ours, rounded_up.waves_per_simd) << show(results[i].kernel);
    ASSERT_LE(ours, results[i].waves_per_simd) << show(results[i].kernel);
  }
}

INSTANTIATE_TEST_SUITE_P(Occupancy, LlvmOracle, testing::ValuesIn(targets));

}  // namespace
}  // namespace occupancy_tests

#else

TEST(LlvmOracle, IsInstalled) { GTEST_SKIP() << "llc-19 was not found"; }

#endif
