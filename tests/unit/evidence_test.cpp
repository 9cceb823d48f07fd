#include <sys/mman.h>

#include <thread>

#include "recording.hpp"

namespace {

using Trends = Recording;

TEST_F(Trends, FollowEachRegionOfTheLoopInBoundedMemory) {
  for (int step = 0; step < 1000; ++step) {
    PERFSCOPE_ITERATION("timestep");
    call("steady", 10);
    if (step >= 400) call("late", 30);
    if (step % 200 == 0)
      std::thread([parent = perfscope::current()] {
        const perfscope::Scope scope("helper", parent);
        pass(7);
      }).join();
  }
  call("after");
  const perfscope::Trend loop = region_at({"timestep"}).trend.value();
  EXPECT_EQ(loop.steps_per_point, 8U);
  ASSERT_EQ(loop.points.size(), 124U);
  EXPECT_EQ(loop.points[49], 80ns);
  EXPECT_EQ(loop.points[51], 320ns);
  EXPECT_THAT(region_at({"timestep", "steady"}).trend.value().points, testing::Each(80ns));
  EXPECT_EQ(region_at({"timestep", "late"}).trend.value().points[49], 0ns);
  EXPECT_EQ(region_at({"timestep", "helper"}).trend.value().points[25], 7ns);
  EXPECT_FALSE(region_at({"after"}).trend);
}

TEST_F(Trends, StartAfreshAtAResetAndFollowOnlyTheOutermostLoop) {
  for (int step = 0; step < 305; ++step) {
    if (step == 300) perfscope::reset();
    PERFSCOPE_ITERATION("outer loop");
    for (int i = 0; i < 3; ++i) {
      PERFSCOPE_ITERATION("inner loop");
      pass(1);
    }
  }
  const perfscope::Region inner = region_at({"outer loop", "inner loop"});
  EXPECT_TRUE(inner.iteration);
  EXPECT_THAT(inner.trend.value().points, testing::ElementsAre(3ns, 3ns, 3ns, 3ns));
}

class SystemUse : public Recording {
 protected:
  static void touch(const char* name, std::size_t pages, std::uint64_t nanoseconds) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    auto* const memory = static_cast<char*>(
        mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    {
      const perfscope::Scope scope(name);
      for (std::size_t i = 0; i < pages; ++i) memory[i * page] = 1;
      pass(nanoseconds);
    }
    munmap(memory, pages * page);
  }
};

TEST_F(SystemUse, GoesToTheLongRegionsThatCausedIt) {
  for (int i = 0; i < 2; ++i) {
    touch("faulting", 2000, 2'000'000);
    touch("computing", 1, 2'000'000);
  }
  touch("brief", 100, 1000);
  const perfscope::SystemUse faulting = region_at({"faulting"}).system.value();
  EXPECT_EQ(faulting.calls, 2U);
  EXPECT_EQ(faulting.time, 4ms);
  EXPECT_GE(faulting.minor_faults, 4000U);
  EXPECT_LT(region_at({"computing"}).system.value().minor_faults, 1000U);
  EXPECT_FALSE(region_at({"brief"}).system);
  EXPECT_GT(perfscope::snapshot().peak_memory_bytes, 2000U * 4096);
}

TEST_F(SystemUse, IsWatchedAgainOnceARegionHasBecomeLong) {
  touch("growing", 1, 10);
  for (int i = 0; i < 100; ++i) touch("growing", 1, 2'000'000);
  EXPECT_GT(region_at({"growing"}).system.value().calls, 30U);
}

}  // namespace
