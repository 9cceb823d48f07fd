#include <gtest/gtest-spi.h>

#include <cstdlib>
#include <perfscope/gtest.hpp>

#include "fixtures.hpp"

namespace {

using perfscope::Verdict;
using testing::TestPartResult;

class GtestMacros : public testing::Test {
 protected:
  static constexpr const char* variable = "PERFSCOPE_FAIL_INCONCLUSIVE";

  // NOLINTBEGIN(concurrency-mt-unsafe)
  static void set_variable(const char* value) { setenv(variable, value, 1); }
  // NOLINTEND(concurrency-mt-unsafe)

  void SetUp() override { set_variable(""); }
  void TearDown() override {
    set_variable("");
    perfscope::fail_inconclusive = false;
  }

  /// What an expectation and then an assertion report.
  std::vector<TestPartResult::Type> reports(Verdict verdict) {
    testing::TestPartResultArray results;
    const int line = __LINE__ + 4;
    went_on = false;
    [&] {
      const testing::ScopedFakeTestPartResultReporter reporter(&results);
      PERFSCOPE_EXPECT(perfscope::Check{verdict, "figures"}) << "more";
      PERFSCOPE_ASSERT(perfscope::Check{verdict, "figures"}) << "more";
      went_on = true;
    }();
    std::vector<TestPartResult::Type> types;
    for (int i = 0; i < results.size(); ++i) {
      const TestPartResult& result = results.GetTestPartResult(i);
      EXPECT_STREQ(result.file_name(), __FILE__);
      EXPECT_EQ(result.line_number(), line + i);
      EXPECT_THAT(result.message(), testing::HasSubstr(": figures\nmore"));
      types.push_back(result.type());
    }
    return types;
  }

  const std::vector<TestPartResult::Type> failures{TestPartResult::kNonFatalFailure,
                                                   TestPartResult::kFatalFailure};
  const std::vector<TestPartResult::Type> skips{TestPartResult::kSkip, TestPartResult::kSkip};
  bool went_on = false;
};

TEST_F(GtestMacros, ReportEachVerdictAtTheCallersLine) {
  EXPECT_TRUE(reports(Verdict::pass).empty());
  EXPECT_TRUE(went_on);
  EXPECT_EQ(reports(Verdict::fail), failures);
  EXPECT_FALSE(went_on);
  EXPECT_EQ(reports(Verdict::inconclusive), skips);
  EXPECT_FALSE(went_on);
}

TEST_F(GtestMacros, CanFailOnInconclusiveAndTheEnvironmentWins) {
  set_variable("1");
  EXPECT_EQ(reports(Verdict::inconclusive), failures);
  perfscope::fail_inconclusive = true;
  set_variable("0");
  EXPECT_EQ(reports(Verdict::inconclusive), skips);
  set_variable("maybe");
  testing::internal::CaptureStderr();
  EXPECT_EQ(reports(Verdict::inconclusive), failures);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(variable));
}

}  // namespace
