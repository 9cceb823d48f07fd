#include <gtest/gtest.h>

#include <climits>
#include <cstdint>
#include <perfscope.hpp>
#include <string_view>
#include <type_traits>

#include "kernels.hpp"

namespace occupancy_tests {
namespace {

using perfscope::estimate_occupancy;

static_assert(std::is_trivially_copyable_v<Occupancy>);
static_assert(to_string(Limiter::shared_memory) == "shared_memory");

void expect_fit(const char* architecture, const KernelResources& kernel, int blocks,
                Limiter limiter) {
  SCOPED_TRACE(architecture + (' ' + show(kernel)));
  const Occupancy occupancy = estimate_occupancy(architecture, kernel).value();
  EXPECT_EQ(occupancy.blocks_per_unit, blocks);
  EXPECT_EQ(to_string(occupancy.limiter), to_string(limiter));
}

KernelResources kernel_with(int KernelResources::*field, int value,
                            KernelResources kernel = {256, 32}) {
  kernel.*field = value;
  return kernel;
}

TEST(Occupancy, GivesBlocksWarpsAndTheirShareOfTheUnit) {
  const Occupancy occupancy = estimate_occupancy("sm_86", 250, 64, 0).value();
  EXPECT_EQ(occupancy.blocks_per_unit, 4);
  EXPECT_EQ(occupancy.warps_per_unit, 32);
  EXPECT_EQ(occupancy.max_warps_per_unit, 48);
  EXPECT_DOUBLE_EQ(occupancy.fraction, 2.0 / 3);
}

TEST(Occupancy, TakesAnyKindOfInteger) {
  EXPECT_EQ(estimate_occupancy("sm_90", 128U, 32U, 16384U)->blocks_per_unit, 13);
  EXPECT_EQ(estimate_occupancy("sm_90", std::size_t{128}, 32L, 16384)->blocks_per_unit, 13);
}

TEST(Occupancy, NamesTheLimiter) {
  expect_fit("sm_90", {32, 16}, 32, Limiter::blocks);
  expect_fit("sm_90", {256, 33}, 6, Limiter::registers);
  expect_fit("sm_75", {256, 32, 48 * kib}, 1, Limiter::shared_memory);
  expect_fit("sm_120", kernel_with(&KernelResources::barriers, 3, {64, 32}), 8, Limiter::barriers);
  expect_fit("gfx906", {128, 16}, 16, Limiter::barriers);
  expect_fit("gfx906", kernel_with(&KernelResources::scalar_registers, 101), 7,
             Limiter::scalar_registers);
  expect_fit("gfx908", kernel_with(&KernelResources::accumulator_registers, 128), 2,
             Limiter::accumulator_registers);
  expect_fit("gfx942", {256, 70, 16 * kib}, 4, Limiter::shared_memory);
}

TEST(Occupancy, AFullUnitIsLimitedByWarpsThoughRegistersAreAllTaken) {
  expect_fit("sm_90", {256, 32}, 8, Limiter::warps);
  expect_fit("gfx90a", {256, 64}, 8, Limiter::warps);
}

TEST(Occupancy, AKernelThatCannotLaunchHasNoBlocks) {
  expect_fit("sm_90", {1025, 16}, 0, Limiter::warps);
  expect_fit("sm_90", kernel_with(&KernelResources::max_threads_per_block, 128), 0, Limiter::warps);
  expect_fit("sm_90", {1024, 65}, 0, Limiter::registers);
  expect_fit("sm_53", {1024, 33}, 0, Limiter::registers);
  expect_fit("gfx1100", {32, 257}, 0, Limiter::registers);
  expect_fit("gfx1100", {32, 16, 64 * kib + 1}, 0, Limiter::shared_memory);
  expect_fit("gfx90a", kernel_with(&KernelResources::accumulator_registers, 257), 0,
             Limiter::accumulator_registers);
}

TEST(Occupancy, MuchSharedMemoryNeedsAnOptIn) {
  expect_fit("sm_90", {256, 32, 0, 100 * kib}, 0, Limiter::shared_memory);
  expect_fit("sm_90", {256, 32, 0, 100 * kib, 100 * kib - 1}, 0, Limiter::shared_memory);
  expect_fit("sm_90", {256, 32, 0, 100 * kib, 100 * kib}, 2, Limiter::shared_memory);
}

TEST(Occupancy, ACarveOutShrinksThePoolButAlwaysHoldsOneBlock) {
  expect_fit("sm_80", {128, 32, 20 * kib, 0, 0, 50}, 4, Limiter::shared_memory);
  expect_fit("sm_80", {128, 32, 20 * kib, 0, 0, 0}, 1, Limiter::shared_memory);
  expect_fit("sm_61", {128, 32, 20 * kib, 0, 0, 0}, 4, Limiter::shared_memory);
}

TEST(Occupancy, RdnaHasTwoWaveSizes) {
  expect_fit("gfx1030", {256, 128}, 4, Limiter::registers);
  expect_fit("gfx1030", kernel_with(&KernelResources::wave_size, 64, {256, 16}), 16,
             Limiter::warps);
  EXPECT_FALSE(estimate_occupancy("gfx90a", kernel_with(&KernelResources::wave_size, 32)));
  EXPECT_FALSE(estimate_occupancy("sm_90", kernel_with(&KernelResources::wave_size, 64)));
}

TEST(Occupancy, ReadsArchitecturesAsPeopleTypeThem) {
  for (const char* name :
       {"sm_90", "SM_90", " sm_90a ", "sm_100f", "sm90", "compute_90", "9.0", "10.3", "90"}) {
    expect_fit(name, {128, 32, 16 * kib}, 13, Limiter::shared_memory);
  }
  for (const char* name : {"gfx90a:sramecc+:xnack-", " GFX90A\n", "\"gfx942:xnack+\""}) {
    expect_fit(name, {256, 96}, 5, Limiter::registers);
  }
}

TEST(Occupancy, IsEmptyForAnUnknownArchitecture) {
  for (const char* name :
       {"",       " ",       "sm_",       "a",   "sm_9", "sm_35", "sm_91",         "sm_130",
        "sm_900", "sm_90x",  "sm_-90",    ".0",  "90.",  "1.20",  "sm_4294967386", "gfx",
        "gfx90",  "gfx9060", "sm_gfx906", "H100"}) {
    EXPECT_FALSE(estimate_occupancy(name, 256, 32, 0)) << name;
  }
  EXPECT_FALSE(estimate_occupancy(std::string_view(), 256, 32, 0));
}

constexpr int KernelResources::*occupancy_counts[] = {&KernelResources::threads_per_block,
                                                      &KernelResources::registers_per_thread,
                                                      &KernelResources::barriers,
                                                      &KernelResources::scalar_registers,
                                                      &KernelResources::accumulator_registers,
                                                      &KernelResources::max_threads_per_block};

TEST(Occupancy, IsEmptyForNonsense) {
  for (const auto count : occupancy_counts) {
    EXPECT_FALSE(estimate_occupancy("sm_90", kernel_with(count, -1)));
  }
  EXPECT_FALSE(estimate_occupancy("sm_90", KernelResources{}));
  for (const int percent : {-2, 101}) {
    EXPECT_FALSE(
        estimate_occupancy("sm_90", kernel_with(&KernelResources::carve_out_percent, percent)));
  }
}

TEST(Occupancy, HugeInputsDoNotWrapRound) {
  for (const char* name : {"sm_90", "gfx908", "gfx90a"}) {
    expect_fit(name, {INT_MAX, 32}, 0, Limiter::warps);
    expect_fit(name, {256, INT_MAX}, 0, Limiter::registers);
    expect_fit(name, {256, 32, SIZE_MAX, 2, SIZE_MAX}, 0, Limiter::shared_memory);
    expect_fit(name, {256, 32, 2, SIZE_MAX, SIZE_MAX}, 0, Limiter::shared_memory);
    KernelResources all;
    for (const auto count : occupancy_counts) all.*count = INT_MAX;
    expect_fit(name, all, 0, Limiter::warps);
  }
}

}  // namespace
}  // namespace occupancy_tests
