#include <gtest/gtest.h>

#include <map>
#include <perfscope/backends/kokkos/hooks.hpp>
#include <random>

#include "recording.hpp"

namespace {

namespace hooks = perfscope::detail::kokkos;

TEST(KokkosLedger, KnowsWhatWasAliveAtThePeakOfRandomAllocations) {
  using Bytes = std::map<std::string, std::uint64_t>;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    hooks::SpaceLedger ledger("Host");
    std::uint64_t slots[20]{};
    std::uint64_t peak = 0;
    Bytes at_peak;
    for (int step = 0; step < 200; ++step) {
      const std::size_t slot = random() % 20;
      slots[slot] = slots[slot] == 0 ? 1 + random() % 100 : 0;
      slots[slot] > 0
          ? ledger.allocate(std::to_string(slot % 7), &slots[slot], slots[slot], nullptr)
          : ledger.deallocate(&slots[slot]);

      Bytes alive;
      std::uint64_t total = 0;
      for (std::size_t i = 0; i < 20; total += slots[i++]) {
        if (slots[i] > 0) alive[std::to_string(i % 7)] += slots[i];
      }
      if (total > peak) std::tie(peak, at_peak) = std::tie(total, alive);
    }
    perfscope::MemorySpace space;
    ledger.describe(space);
    Bytes found;
    for (const perfscope::Allocations& each : space.at_peak) found[each.label] = each.bytes;
    EXPECT_EQ(space.peak_bytes, peak);
    EXPECT_EQ(found, at_peak);
  }
}

/// Each fence waits for 100 ns of device work.
class KokkosFencing : public Recording {
 protected:
  static perfscope::Region run_kernel(std::uint32_t device) {
    hooks::provide_fence([](std::uint32_t) {
      std::uint64_t fence = 0;
      hooks::begin_fence("Kokkos::fence", 0, &fence);
      pass(100);
      hooks::end_kernel(fence);
    });
    std::uint64_t id = 0;
    hooks::begin_kernel<hooks::Construct::parallel_for>("k", device, &id);
    pass(1);
    hooks::end_kernel(id);
    EXPECT_EQ(calls_by_path(), (CallCounts{{"k", 1}}));
    return region_at({"k"});
  }
};

TEST_F(KokkosFencing, ADeviceKernelHasItsOwnWaitButNotEarlierWork) {
  EXPECT_EQ(run_kernel(0x02000001).host.total, 101ns);
  EXPECT_EQ(perfscope::snapshot().elapsed, 201ns);
}

TEST_F(KokkosFencing, AHostKernelIsNotFenced) {
  EXPECT_EQ(run_kernel(0x01000001).tag("space"), "OpenMP");
  EXPECT_EQ(perfscope::snapshot().elapsed, 1ns);
}

TEST_F(KokkosFencing, CanBeTurnedOff) {
  perfscope::Config config;
  config.kokkos_fence = false;
  configure(config);
  EXPECT_EQ(run_kernel(0x03000001).tag("timing"), "launch");
  EXPECT_EQ(perfscope::snapshot().elapsed, 1ns);
}

}  // namespace
