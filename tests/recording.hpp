// A fixture that records from a clean start on a clock that the test moves.
#ifndef PERFSCOPE_TESTS_RECORDING_HPP
#define PERFSCOPE_TESTS_RECORDING_HPP

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <perfscope.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/watcher.hpp>
#include <string>

using namespace std::chrono_literals;

class Recording : public testing::Test {
 protected:
  void SetUp() override {
    set_clock([] { return now.load(); });
    configure({});
    perfscope::reset();
  }
  void TearDown() override {
    configure({});
    next_look = 0;
  }

  static void set_clock(perfscope::detail::Clock clock) {
    perfscope::detail::process_registry()->timebase = perfscope::detail::Timebase(clock);
  }

  static void configure(perfscope::Config config) {
    config.output = "none";
    perfscope::configure(config);
  }

  /// Reading the clock takes time from now on, and `pass` does the work of the watcher's thread.
  static void start_sampling() {
    set_clock([] {
      ++reads;
      return now += clock_read;
    });
    perfscope::detail::process_registry()->watcher_runs.store(true);
    perfscope::Config config;
    config.sampling = true;
    configure(config);
    reads = 0;
    last_look = next_look = now;
  }

  static void pass(std::uint64_t nanoseconds) {
    now += nanoseconds;
    for (; next_look != 0 && next_look <= now;
         next_look += 5000 + perfscope::detail::mix(next_look, 1) % 10'000) {
      look_at_threads(*perfscope::detail::process_registry(), {last_look, next_look});
      last_look = next_look;
    }
  }

  static void call(const std::string& name, std::uint64_t nanoseconds = 0) {
    const perfscope::Scope scope(name);
    pass(nanoseconds);
  }

  static inline std::atomic<std::uint64_t> now{1'000'000};
  static constexpr std::uint64_t clock_read = 10;
  static inline std::atomic<std::uint64_t> reads;

 private:
  static inline std::uint64_t last_look, next_look;
};

inline std::string path_of(const perfscope::Profile& profile, const perfscope::Region& region) {
  return region.parent ? path_of(profile, profile.regions[*region.parent]) + "/" + region.name
                       : region.name;
}

using CallCounts = std::map<std::string, std::uint64_t>;

inline CallCounts calls_by_path(const perfscope::Profile& profile = perfscope::snapshot()) {
  CallCounts calls;
  for (const perfscope::Region& region : profile.regions) {
    EXPECT_TRUE(calls.emplace(path_of(profile, region), region.calls).second) << region.name;
  }
  return calls;
}

/// A copy of the region at `path` in a new snapshot.
inline perfscope::Region region_at(std::initializer_list<std::string_view> path) {
  const perfscope::Profile profile = perfscope::snapshot();
  const perfscope::Region* const region = profile.find(path);
  EXPECT_NE(region, nullptr) << path.end()[-1];
  return region != nullptr ? *region : perfscope::Region{};
}

#endif
