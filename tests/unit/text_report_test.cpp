#include <perfscope/exporters/json.hpp>
#include <perfscope/exporters/text.hpp>
#include <sstream>
#include <thread>

#include "recording.hpp"

namespace {

class Report : public Recording {
 protected:
  /// Without the title, which holds the program's name, and the findings.
  static std::string text(std::size_t width = 80) {
    perfscope::detail::TextLayout layout;
    layout.width = width;
    perfscope::detail::Text out;
    write_text(perfscope::snapshot(), layout, out);
    std::istringstream lines(out.take());
    std::string body;
    std::string line;
    std::getline(lines, line);
    while (std::getline(lines, line)) {
      if (line.rfind("[41] ", 0) != 0) {  // Those are too long, and never broken.
        EXPECT_LE(perfscope::detail::display_width(line), width) << line;
      }
      body += line + '\n';
    }
    return body.substr(body.find("\nregion "));
  }
};

TEST_F(Report, IsAnIndentedTreeWithScaledUnits) {
  {
    PERFSCOPE_SCOPE("main");
    pass(1'500'000'000);
    for (const std::uint64_t time : {999'600U, 2048U, 2048U}) call("solve", time);
    const perfscope::Scope copy("copy");
    copy.add_bytes(2500);
    pass(125);
  }
  pass(500'000'000);
  EXPECT_EQ(text(), R"(
region                   wall  share  calls    self    first      p50      p99
main                   1.50 s  75.0%      1  1.50 s
  solve               1.00 ms   0.1%      3          1.00 ms  2.05 us  2.05 us
  copy                 125 ns   0.0%      1
(outside any region)   500 ms  25.0%

declared work  bandwidth    bytes
main > copy    20.0 GB/s  2.50 kB
)");
}

TEST_F(Report, LabelsThreadSums) {
  {
    const perfscope::Scope work("work");
    std::thread([] {
      PERFSCOPE_SCOPE("work");
      call("part", 100);
    }).join();
  }
  const std::string report = text();
  EXPECT_THAT(report,
              testing::ContainsRegex("threads +min .* thread sum\nwork +2 +100 ns .* 200 ns"));
  EXPECT_THAT(report, testing::HasSubstr("*100 ns"));
  EXPECT_THAT(report, testing::HasSubstr("* summed over threads"));
}

TEST_F(Report, FoldsAHugeTreeToItsLongestRegions) {
  {
    PERFSCOPE_SCOPE("main");
    for (std::uint64_t i = 0; i < 1000; ++i) call("r" + std::to_string(i), i);
  }
  const std::string report = text();
  EXPECT_THAT(report, testing::HasSubstr("r901 "));
  EXPECT_THAT(report, testing::Not(testing::HasSubstr("r900 ")));
  EXPECT_THAT(report, testing::HasSubstr("(901 more)"));
  EXPECT_THAT(report, testing::HasSubstr("Folded to the 100 longest of 1001 regions"));
}

TEST_F(Report, ShowsFewerOfTheRegionsThatAToolAdds) {
  {
    PERFSCOPE_SCOPE("main");
    for (std::uint64_t i = 0; i < 60; ++i) call("r" + std::to_string(i), i);
  }
  perfscope::Profile profile = perfscope::snapshot();
  EXPECT_EQ(perfscope::detail::usual_rows(profile), 91U);
  for (std::size_t id = 1; id <= 60; ++id) profile.regions[id].kind = perfscope::Kind::kernel;
  EXPECT_EQ(perfscope::detail::usual_rows(profile), 31U);
}

TEST_F(Report, FitsAnyWidthThatTheNamesFit) {
  for (int i = 0; i < 40; ++i) perfscope::begin_region("深い入れ子の名前");
  call(std::string(500, 'x'), 1);
  call(std::string(500, ' '), 1);
  for (int i = 0; i < 40; ++i) perfscope::end_region("深い入れ子の名前");
  for (const std::size_t width : {40U, 80U, 200U}) {
    const std::string report = text(width);
    EXPECT_EQ(std::count(report.begin(), report.end(), 'x'), 500);
    EXPECT_THAT(report, testing::HasSubstr("[41] " + std::string(500, 'x')));
  }
}

struct KeyChecker {
  template <class T>
  void operator()(const char* key, const T&, perfscope::detail::Presence = {}) const {
    EXPECT_EQ(perfscope::detail::key_of_topic(key), std::string("_") + key);
  }
};

TEST(JsonKeys, APluginsTopicTakesNoBuiltInOne) {
  const KeyChecker check;
  const perfscope::Region any;
  perfscope::detail::Fields<perfscope::Region>::each(check, any);
  each_derived(check, any, perfscope::detail::SubtreeTotals());
  EXPECT_EQ(perfscope::detail::key_of_topic("heap"), "heap");
}

}  // namespace
