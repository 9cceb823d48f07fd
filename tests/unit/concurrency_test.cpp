// Snapshots and resets against threads that never pause. TSan runs these too.
#include <thread>
#include <vector>

#include "recording.hpp"

namespace {

class Concurrency : public Recording {
 protected:
  static constexpr std::uint64_t steps = 40'000;

  /// Calls `observe` over and over while two threads record.
  template <class Observe>
  static void while_recording(Observe observe) {
    set_clock([] { return ++now; });
    std::atomic<int> running{2};
    const auto record = [&] {
      for (std::uint64_t i = 0; i < steps; ++i) {
        const perfscope::Scope outer("outer");
        outer.add_items(1);
        call(i % 8 == 0 ? std::to_string(i / 8 % 50) : "inner");
      }
      --running;
    };
    std::thread first(record);
    std::thread second(record);
    do {
      observe();
    } while (running > 0);
    first.join();
    second.join();
  }

  static void expect_sane(const perfscope::Profile& profile) {
    EXPECT_THAT(profile.notes, testing::IsEmpty());
    for (const perfscope::Region& region : profile.regions) {
      EXPECT_LE(region.host.self, region.host.total);
      EXPECT_LE(region.host.min, region.host.max);
      EXPECT_LE(region.host.max, profile.elapsed);
      EXPECT_LE(region.open_calls, 2U);
    }
  }
};

TEST_F(Concurrency, SnapshotsLoseNoCallAndCountNoneTwice) {
  CallCounts before;
  while_recording([&] {
    const perfscope::Profile profile = perfscope::snapshot();
    expect_sane(profile);
    CallCounts after = calls_by_path(profile);
    for (const auto& [path, calls] : before) EXPECT_GE(after[path], calls) << path;
    before = after;
  });
  EXPECT_EQ(region_at({"outer"}).calls, 2 * steps);
  EXPECT_EQ(region_at({"outer"}).items, 2 * steps);
  EXPECT_EQ(region_at({"outer", "inner"}).calls, 2 * steps * 7 / 8);
}

TEST_F(Concurrency, ResetsAndNewSettingsAreSafe) {
  bool exclude = false;
  while_recording([&] {
    perfscope::reset();
    exclude = !exclude;
    configure({"", true, exclude ? "1*" : "", {}});
    expect_sane(perfscope::snapshot());
  });
  perfscope::reset();
  EXPECT_EQ(calls_by_path(), CallCounts{});
}

}  // namespace
