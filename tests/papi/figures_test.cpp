#include <gmock/gmock.h>

#include <perfscope/detail/config/variables.hpp>
#include <perfscope/exporters/text.hpp>

namespace {

TEST(CounterList, IgnoresCaseSpacesAndRepeats) {
  EXPECT_THAT(perfscope::detail::counter_list(
                  " papi_tot_ins ,, PERF::page-faults\r\n,PAPI_TOT_INS Cache  perf::cs:U=1:K"),
              testing::ElementsAre("papi_tot_ins", "PERF::page-faults", "Cache", "perf::cs:U=1:K"));
}

TEST(CounterFigures, AppearWhereTheirEventsDoAndEstimatesAreMarked) {
  perfscope::Profile profile;
  perfscope::Region& region = profile.regions.emplace_back();
  region.name = "solve";
  region.calls = 1;
  region.host.wall = std::chrono::seconds(2);
  region.counters = {{"PAPI_TOT_INS", 300}, {"PAPI_TOT_CYC", 200}, {"PAPI_DP_OPS", 6'000'000'000},
                     {"PAPI_L1_DCM", 5},    {"PAPI_LST_INS", 100}, {"PAPI_BR_MSP", 1},
                     {"PAPI_BR_INS", {}}};
  const auto report = [&profile] {
    perfscope::detail::Text text;
    write_text(profile, {}, text);
    return text.take();
  };
  EXPECT_EQ(region.counter("papi_tot_ins"), 300);
  EXPECT_THAT(report(),
              testing::ContainsRegex("IPC +flop rate +L1 miss\nsolve +1.50 +3.00 GFLOP/s +5.0%\n"));
  profile.estimated_counters = {"PAPI_TOT_INS"};
  EXPECT_THAT(report(), testing::ContainsRegex("solve +~1.50.*solve +~300 +200\n.*~ estimated"));
}

}  // namespace
