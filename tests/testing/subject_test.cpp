#include <perfscope/profile/labels.hpp>

#include "fixtures.hpp"

namespace {

using perfscope::Direction;
using perfscope::Kind;
using perfscope::Percent;
using perfscope::Region;
using testing::HasSubstr;

class HostChecks : public Recording {
 protected:
  static perfscope::Profile solve() {
    return perfscope::measure([] {
      call("read\x1b", 2000);
      PERFSCOPE_SCOPE("solve");
      for (int i = 0; i < 20; ++i) call("assemble", i == 7 ? 200 : 100);
      call("factor", 5900);
    });
  }
};

TEST_F(HostChecks, CountCalls) {
  const perfscope::Profile profile = solve();
  const auto calls = that(profile, {"solve", "assemble"}).calls();
  EXPECT_THAT(calls.equals(20), Passes());
  EXPECT_THAT(calls.at_most(20), Passes());
  EXPECT_THAT(calls.at_least(20), Passes());
  EXPECT_THAT(calls.equals(3), Fails(R"(calls of {"solve", "assemble"}: 20; expected 3)"));
  EXPECT_THAT(calls.at_most(19), Fails("at most 19"));
  EXPECT_THAT(calls.at_least(21), Fails("at least 21"));
  EXPECT_THAT(that(profile).calls().at_least(0), Fails("path"));
}

TEST_F(HostChecks, HoldTimesToBudgets) {
  const perfscope::Profile profile = solve();
  const perfscope::RegionAssertion assemble = that(profile, {"solve", "assemble"});
  EXPECT_EQ(that(profile).time().value(), 10us);
  EXPECT_THAT(assemble.time().at_most(2.1us), Passes());
  EXPECT_THAT(assemble.time().at_most(2us), Fails("2.10 us; expected at most 2.00 us"));
  EXPECT_EQ(assemble.p50().value(), 100ns);
  EXPECT_EQ(assemble.p90().value(), 100ns);
  EXPECT_EQ(assemble.p99().value(), 200ns);
  EXPECT_EQ(assemble.longest_call().value(), 200ns);
  EXPECT_THAT(that(profile, {"solve"}).p99().at_most(1h), Fails("first call"));
}

TEST_F(HostChecks, AllowForSlowCallsThatSamplingMissed) {
  perfscope::Profile profile = solve();
  const std::size_t id = profile.find({"solve", "assemble"})->id;
  profile.regions[id].host.margin = 100ns;
  const auto undecided = Gives(perfscope::Verdict::inconclusive, "and 2.30 us");
  const perfscope::RegionAssertion assemble = that(profile, {"solve", "assemble"});
  EXPECT_THAT(assemble.time().at_most(2300ns), Passes());
  EXPECT_THAT(assemble.time().at_most(2200ns), undecided);
  EXPECT_THAT(assemble.time().at_most(1us), Fails("between 1.90 us"));
  EXPECT_THAT(assemble.time().at_least(1900ns), Passes());
  EXPECT_THAT(assemble.longest_call().at_most(2us), undecided);
  EXPECT_FALSE(assemble.p99().at_most(2us));
  EXPECT_FALSE(assemble.share().at_most(Percent{27}));
}

TEST_F(HostChecks, DoNotPassOnARegionThatAnUnknownThreadCalledToo) {
  perfscope::Profile profile = solve();
  profile.unattributed = {"assemble", "log"};
  EXPECT_THAT(that(profile, {"solve", "assemble"}).calls().at_least(1),
              Gives(perfscope::Verdict::inconclusive, "neither started"));
  EXPECT_THAT(that(profile, {"log"}).calls().equals(0), Fails("neither started"));
  EXPECT_THAT(that(profile, {"solve"}).calls().equals(1), Passes());
}

TEST_F(HostChecks, ShowAShareAmongItsSiblingsOnly) {
  const perfscope::Profile profile = solve();
  EXPECT_THAT(that(profile, {"solve"}).share().equals(Percent{80}), Passes());
  const perfscope::Check check = that(profile, {"solve", "factor"}).share().at_most(Percent{50});
  EXPECT_THAT(check, Fails("73.8%; expected at most 50.0%"));
  EXPECT_THAT(check.message, testing::AllOf(HasSubstr("\n  assemble"), Not(HasSubstr("read"))));
}

TEST_F(HostChecks, SuggestTheNearestPath) {
  const perfscope::Profile profile = solve();
  const char* const nearest = R"(nearest is the host region {"solve", "assemble"})";
  EXPECT_THAT(that(profile, {"solve", "asemble"}).calls().equals(0), Fails(nearest));
  EXPECT_THAT(that(profile, {"assemble"}).time().at_most(1h), Fails(nearest));
  EXPECT_THAT(that(profile, {"solve/assemble"}).share().at_most(Percent{100}), Fails(nearest));
  EXPECT_THAT(that(profile, {"solve", "assemble"}, Kind::kernel).calls().equals(20),
              Fails(nearest));
  EXPECT_THAT(that(profile, {"read\x07"}).calls().equals(1).message,
              testing::AllOf(HasSubstr("read\\x1b"), Not(testing::ContainsRegex("[\x1b\x07]"))));
}

TEST_F(HostChecks, FailOnWhatWasNotMeasured) {
  perfscope::Profile profile = solve();
  EXPECT_THAT(that(profile).transfers(Direction::to_host).equals(0),
              Fails("no kernel or transfer"));
  EXPECT_THAT(that(profile).device_time().at_most(1h), Fails("not measured"));
  perfscope::detail::add_to_tag(profile.regions[0], "timing", "fenced, launch");
  EXPECT_THAT(that(profile, {"read\x1b"}).time().at_most(1h), Fails("only its launch"));
  profile.regions[1].host.wall.reset();
  EXPECT_THAT(that(profile, {"solve"}).time().at_most(1h), Fails("not measured"));
  EXPECT_THAT(that(profile, {"solve", "factor"}).share().at_least(Percent{0}), Fails("parent"));

  perfscope::Config config;
  config.enable = false;
  configure(config);
  profile = solve();
  EXPECT_THAT(that(profile).time().at_most(1h), Fails("recording is off"));
}

TEST_F(HostChecks, BoundCounters) {
  perfscope::Profile profile = solve();
  profile.regions[1].counters = {{"INS", 500}, {"CYC", 900}, {"L3", std::nullopt}};
  profile.estimated_counters = {"CYC"};
  const perfscope::RegionAssertion subject = that(profile, {"solve"});
  EXPECT_THAT(subject.counter("INS").at_most(500), Passes(": 500"));
  EXPECT_THAT(subject.counter("CYC").at_most(700), Fails("an estimated 900"));
  EXPECT_THAT(subject.counter("CYC").at_most(901),
              Gives(perfscope::Verdict::inconclusive, "between 720 and 1080"));
  EXPECT_THAT(subject.counter("L3").at_most(1), Fails("not counted"));
  EXPECT_THAT(subject.counter("other").at_most(1), Fails("not counted"));
}

class GpuChecks : public testing::Test {
 protected:
  enum Id : std::uint8_t { loop, upload, kernel, download };

  GpuChecks() {
    add("loop", Kind::host, 1, 0us);
    add("data", Kind::transfer, 10, 10us).direction = Direction::to_device;
    add("price", Kind::kernel, 10, 30us);
    add("results", Kind::transfer, 1, 5us).direction = Direction::to_host;
    profile.regions[upload].parent = profile.regions[kernel].parent = loop;
    profile.regions[upload].bytes = 8000;
    profile.regions[download].bytes = 800;
    for (const double fraction : {0.75, 0.25}) {
      perfscope::Launch& launch = gpu(kernel).launches.emplace_back();
      launch.calls = 5;
      launch.occupancy.emplace().fraction = fraction;
    }
  }

  Region& add(const char* name, Kind kind, std::uint64_t calls, perfscope::Duration on_device) {
    Region& region = profile.regions.emplace_back();
    region.id = profile.regions.size() - 1;
    region.name = name;
    region.kind = kind;
    region.calls = calls;
    region.host.wall = 1us;
    if (kind == Kind::host) return region;
    region.gpu.emplace();
    perfscope::Times& times = region.device.emplace();
    times.calls = calls;
    times.total = times.self = on_device;
    times.p50 = 3us;
    return region;
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  perfscope::GpuCalls& gpu(Id id) { return *profile.regions[id].gpu; }

  perfscope::Check copies_nothing_to_the_host() const {
    return that(profile, {"loop"}).transfers(Direction::to_host).equals(0);
  }

  perfscope::Profile profile;
};

TEST_F(GpuChecks, SumWhatIsBeneath) {
  const perfscope::RegionAssertion in_loop = that(profile, {"loop"});
  EXPECT_THAT(copies_nothing_to_the_host(), Passes());
  EXPECT_EQ(in_loop.kernel_launches().value(), 10U);
  EXPECT_EQ(in_loop.bytes_transferred().value(), 8000U);
  EXPECT_EQ(in_loop.device_time().value(), 40us);
  EXPECT_EQ(that(profile).device_time(Kind::transfer).value(), 15us);
  EXPECT_EQ(that(profile).transfers().value(), 11U);
  EXPECT_THAT(that(profile).bytes_transferred(Direction::to_host).equals(0),
              Fails("bytes transferred to host of the profile: 800"));
}

TEST_F(GpuChecks, TimeAKernelOnItsDevice) {
  const perfscope::RegionAssertion price = that(profile, {"loop", "price"});
  EXPECT_EQ(price.time().value(), 30us);
  EXPECT_EQ(price.p50().value(), 3us);
  EXPECT_EQ(price.share().value(), Percent{75});
  ++profile.regions[kernel].calls;
  EXPECT_THAT(price.time().at_most(1h), Fails("no device time"));
  EXPECT_THAT(that(profile).device_time().at_most(1h), Fails("no device time"));
}

TEST_F(GpuChecks, TakeTheLeastOccupancyOfAnyLaunch) {
  EXPECT_THAT(that(profile).occupancy().at_least(Percent{50}), Fails("25.0%"));
  EXPECT_THAT(that(profile, {"results"}).occupancy().at_least(Percent{0}), Fails("no kernel"));
  gpu(kernel).launches[1].occupancy.reset();
  EXPECT_THAT(that(profile).occupancy().at_least(Percent{50}), Fails("unknown occupancy"));
}

TEST_F(GpuChecks, FailOnATransferOfUnknownDirectionOrSize) {
  profile.regions[upload].direction.reset();
  profile.regions[upload].bytes.reset();
  EXPECT_THAT(copies_nothing_to_the_host(), Fails(R"("data" has no known direction)"));
  EXPECT_THAT(that(profile).bytes_transferred().at_most(9999), Fails("no known size"));
  EXPECT_EQ(that(profile).transfers().value(), 11U);
}

TEST_F(GpuChecks, FailOnCallsThatTheGpuMayNotHaveRun) {
  gpu(kernel).skipped = 1;
  EXPECT_THAT(copies_nothing_to_the_host(), Fails("graph"));
  gpu(kernel).failed = 10;
  EXPECT_THAT(that(profile).kernel_launches().equals(10), Fails("no GPU"));
}

TEST_F(GpuChecks, SeeBothDirectionsOfOnePath) {
  profile.regions[download].name = "data";
  profile.regions[download].parent = loop;
  const perfscope::RegionAssertion data = that(profile, {"loop", "data"});
  EXPECT_EQ(data.transfers(Direction::to_host).value(), 1U);
  EXPECT_THAT(data.calls().equals(10), Fails("several"));
}

}  // namespace
