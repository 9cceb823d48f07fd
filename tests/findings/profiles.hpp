// Fixed profiles of healthy runs that take a second, for tests to plant faults in.
#ifndef PERFSCOPE_TESTS_FINDINGS_PROFILES_HPP
#define PERFSCOPE_TESTS_FINDINGS_PROFILES_HPP

#include <gtest/gtest.h>

#include <cstdint>
#include <perfscope.hpp>
#include <string>

using namespace std::chrono_literals;
using perfscope::Duration;
using perfscope::Kind;
using perfscope::Profile;
using perfscope::Region;

inline perfscope::Times even_calls(std::uint64_t calls, Duration total) {
  perfscope::Times times;
  times.calls = calls;
  times.wall = times.total = times.self = total;
  times.p50 = times.p90 = times.first = times.min = times.max = total / calls;
  times.histogram.push_back({times.first, calls - 1});
  return times;
}

/// "main", which holds every other region.
struct Sketch : Profile {
  Sketch() {
    elapsed = 1s;
    scope_cost = 20ns;
    regions.reserve(8);  // So that references stay good.
    Region& main = regions.emplace_back();
    main.name = "main";
    main.calls = 1;
    main.host = even_calls(1, elapsed);
  }

  Region& add(const char* name, Kind kind, std::uint64_t calls, Duration total) {
    Region& region = regions.emplace_back();
    region.id = regions.size() - 1;
    region.parent = 0;
    region.name = name;
    region.kind = kind;
    region.calls = calls;
    region.host = even_calls(calls, total);
    regions[0].host.self -= total;
    return region;
  }
};

struct OnHost : Sketch {
  Region& solve = add("solve", Kind::host, 100, 800ms);
  Region& other = add("other", Kind::host, 100, 190ms);

  perfscope::SystemUse& watch() {
    solve.system = {100, 800ms, 790ms, 10ms, 1000, 0, 0, 10, 0, 0ms};
    return *solve.system;
  }
};

struct OnDevice : Sketch {
  OnDevice() {
    device.floor = 2us;
    device.nominal_bytes_per_second = 1e12;
    copy.direction = perfscope::Direction::to_device;
    copy.gpu.emplace();
    copy.bytes = copy.gpu->timed_bytes = copy.gpu->pinned_bytes = 1'000'000'000;
    launch.blocks = 21'120;
    launch.threads_per_block = 256;
    launch.waves = 20;
    use(32, 0);
    take(900ms, 50ms);
  }

  void take(Duration kernels, Duration copies, Duration overlap = {}) {
    kernel.device = even_calls(kernel.calls, kernels);
    launch.time = kernels;
    launch.calls = kernel.calls;
    copy.device = even_calls(copy.calls, copies);
    device.activity = {{true, copy.direction, copy.calls, 0, copies}};
    device.busy_with_kernels = kernels;
    device.busy_with_transfers = copies;
    device.span = device.busy = kernels + copies - overlap;
  }

  void use(int registers, std::size_t shared_bytes, int threads = 256) {
    launch.registers_per_thread = static_cast<std::uint64_t>(registers);
    launch.occupancy = perfscope::estimate_occupancy("sm_90", threads, registers, shared_bytes);
  }

  Region& kernel = add("kernel", Kind::kernel, 100, 1ms);
  Region& copy = add("copy", Kind::transfer, 100, 1ms);
  perfscope::Launch& launch = kernel.gpu.emplace().launches.emplace_back();
  perfscope::Device& device = devices.emplace_back();
};

/// As in "drift in solve, 120 ms; unannotated_time in main".
inline std::string found_in(const Profile& profile) {
  std::string text;
  for (const perfscope::Finding& finding : perfscope::findings(profile)) {
    text += (text.empty() ? "" : "; ") + finding.rule;
    if (finding.region) text += " in " + profile.regions[*finding.region].name;
    if (finding.other_regions > 0) text += " +" + std::to_string(finding.other_regions);
    if (finding.gain) text += ", " + std::to_string((*finding.gain + 500us) / 1ms) + " ms";
  }
  return text;
}

inline void expect_found(const Profile& profile, const char* findings, const char* evidence = "") {
  ASSERT_EQ(found_in(profile), findings);
  if (*evidence == '\0') return;
  const std::string first = perfscope::findings(profile)[0].evidence;
  EXPECT_NE(first.find(evidence), std::string::npos) << first;
}

inline void expect_healthy(const Profile& profile) { expect_found(profile, ""); }

#endif
