#include <gtest/gtest.h>

#include <algorithm>
#include <perfscope.hpp>
#include <set>
#include <string>

#include "kernels.hpp"

namespace occupancy_tests {
namespace {

Occupancy occupancy_on(const char* architecture, const KernelResources& kernel) {
  return perfscope::estimate_occupancy(architecture, kernel).value();
}

std::string advice_on(const char* architecture, const KernelResources& kernel) {
  return advice(occupancy_on(architecture, kernel));
}

KernelResources follow_remedy(KernelResources kernel, Limiter limiter, std::size_t value) {
  const auto count = static_cast<int>(value);
  switch (limiter) {
    case Limiter::warps:
    case Limiter::blocks: kernel.threads_per_block = count; break;
    case Limiter::registers: kernel.registers_per_thread = count; break;
    case Limiter::accumulator_registers: kernel.accumulator_registers = count; break;
    case Limiter::scalar_registers: kernel.scalar_registers = count; break;
    case Limiter::barriers: kernel.barriers = count; break;
    case Limiter::shared_memory:
      kernel.static_shared_bytes = std::min(kernel.static_shared_bytes, value);
      kernel.dynamic_shared_bytes = value - kernel.static_shared_bytes;
  }
  return kernel;
}

TEST(OccupancyAdvice, NamesTheSmallestChangeThatHelps) {
  EXPECT_EQ(advice_on("sm_86", {256, 80}), "at 64 registers, 50% becomes 67%");
  EXPECT_EQ(advice_on("sm_90", {1024, 65}), "at 64 registers, 0% becomes 50%");
  EXPECT_EQ(advice_on("sm_90", {32, 16}), "at 64 threads per block, 50% becomes 100%");
  EXPECT_EQ(advice_on("sm_70", {256, 32, 48 * kib}),
            "at 32768 shared bytes per block, 25% becomes 38%");
  EXPECT_EQ(advice_on("sm_120", {64, 32, 0, 0, 0, -1, 2}), "at 1 barrier, 50% becomes 100%");
  EXPECT_EQ(advice_on("gfx906", {256, 16, 0, 0, 0, -1, 1, 90}),
            "at 88 scalar registers, 80% becomes 90%");
}

TEST(OccupancyAdvice, IsEmptyWhenNothingWouldHelp) {
  EXPECT_EQ(advice_on("sm_90", {256, 32}), "");
  EXPECT_EQ(advice(Occupancy{}), "");
}

TEST(OccupancyAdvice, DoesNotPromiseWhatATiedResourceForbids) {
  const Occupancy tied = occupancy_on("sm_90", {256, 64, 48 * kib});
  EXPECT_EQ(tied.limiter, Limiter::registers);
  EXPECT_EQ(tied.raised_fraction, 0);
  EXPECT_EQ(advice(tied), "");
}

TEST(OccupancyAdvice, FallsBackOnTheBlockSize) {
  EXPECT_EQ(advice_on("gfx906", {128, 16}), "at 640 threads per block, 80% becomes 100%");
}

TEST(OccupancyAdvice, SuggestsOnlyBlocksThatCanLaunch) {
  KernelResources bounded{512, 32};
  bounded.max_threads_per_block = 100;
  EXPECT_EQ(occupancy_on("sm_90", bounded).best_block_size, 100);
  EXPECT_EQ(occupancy_on("sm_90", {256, 32, 300 * kib}).best_block_size, 0);
}

void expect_true_remedies(const char* architecture, const KernelResources& kernel,
                          const Occupancy& now) {
  SCOPED_TRACE(architecture + (' ' + show(kernel)));
  const auto fraction_at = [&](Limiter limiter, std::size_t value) {
    return occupancy_on(architecture, follow_remedy(kernel, limiter, value)).fraction;
  };
  const bool resizes = now.limiter == Limiter::warps || now.limiter == Limiter::blocks;
  if (now.raised_fraction > 0) {
    EXPECT_GT(now.raised_fraction, now.fraction);
    EXPECT_EQ(fraction_at(now.limiter, now.raised_at), now.raised_fraction);
    EXPECT_TRUE(resizes || fraction_at(now.limiter, now.raised_at + 1) <= now.fraction)
        << "a smaller cut would do";
  } else {
    EXPECT_LE(fraction_at(now.limiter, resizes ? 256 : 1), now.fraction) << "a remedy was missed";
  }
  EXPECT_GE(now.best_block_fraction, now.fraction);
  if (now.best_block_size > 0) {
    EXPECT_EQ(fraction_at(Limiter::warps, static_cast<std::size_t>(now.best_block_size)),
              now.best_block_fraction);
  }
  EXPECT_TRUE(now.fraction < 1 || (now.limiter == Limiter::warps && advice(now).empty()));
}

TEST(OccupancyAdvice, FollowingItGivesExactlyThePromisedFraction) {
  RandomKernels random;
  std::set<Limiter> relieved;
  for (const char* architecture : {"sm_53", "sm_60", "sm_75", "sm_86", "sm_90", "sm_120", "gfx906",
                                   "gfx908", "gfx90a", "gfx1100"}) {
    for (int i = 0; i < 500 && !HasFailure(); ++i) {
      KernelResources kernel = random.next();
      if (random.one_in(4)) kernel.max_threads_per_block = random.up_to(1100);
      const Occupancy now = occupancy_on(architecture, kernel);
      expect_true_remedies(architecture, kernel, now);
      if (now.raised_fraction > 0) relieved.insert(now.limiter);
    }
  }
  EXPECT_EQ(relieved.size(), 7U) << "some limiter was never tried";
}

}  // namespace
}  // namespace occupancy_tests
