#include <perfscope/benchmark.hpp>

#include "fixtures.hpp"

namespace {

class Benchmarks : public Recording, benchmark::BenchmarkReporter {
 protected:
  using Result = benchmark::BenchmarkReporter::Run;

  template <class Function>
  benchmark::internal::Benchmark* add(Function function) {
    benchmark::ClearRegisteredBenchmarks();
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
    return benchmark::RegisterBenchmark("subject", function)->MinTime(0.005);
  }

  Result run() {
    benchmark::RunSpecifiedBenchmarks(this, "subject");
    return result_;
  }

  static void launch_twice() {
    FakeGpu::get().launch();
    FakeGpu::get().launch();
  }

 private:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Result>& results) override { result_ = results.at(0); }

  Result result_;
};

TEST_F(Benchmarks, GiveRegionTimesOfTheLastRunAlone) {
  int runs = 0;
  add([&runs](benchmark::State& state) {
    ++runs;
    perfscope::profile_iterations(state, [&] {
      PERFSCOPE_SCOPE("solve");
      pass(30);
      call("assemble", 100 * static_cast<std::uint64_t>(runs));
    });
  });
  const Result result = run();
  ASSERT_GT(runs, 1);
  EXPECT_EQ(result.counters.size(), 2U);
  EXPECT_NEAR(result.counters.at("solve/assemble") * 1e9, 100 * runs, 1e-6);
  EXPECT_NEAR(result.counters.at("solve") * 1e9, 100 * runs + 30, 1e-6);
  EXPECT_EQ(calls_by_path(), CallCounts{});
}

TEST_F(Benchmarks, GiveDeviceTimesAndCountsThatWereMeasured) {
  add([](benchmark::State& state) {
    perfscope::profile_device_iterations(state, [] {
      EXPECT_EQ(FakeGpu::get().pending, 0);
      launch_twice();
    });
  })
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  const Result result = run();
  EXPECT_GT(result.iterations, 1);
  EXPECT_DOUBLE_EQ(result.GetAdjustedRealTime(), 2);
  EXPECT_DOUBLE_EQ(result.counters.at("fake kernel:device"), 0.002);
  EXPECT_DOUBLE_EQ(result.counters.at(":kernels"), 0.002);
  EXPECT_DOUBLE_EQ(result.counters.at("fake kernel:CYCLES"), 14);
  EXPECT_EQ(result.counters.count("fake kernel:MISSES") + result.counters.count(":transfers"), 0U);
}

TEST_F(Benchmarks, AverageOverTheLibrarysThreads) {
  add([](benchmark::State& state) {
    perfscope::profile_iterations(state, [] { PERFSCOPE_SCOPE("fake kernel"); });
  })->Threads(2);
  FakeGpu::get();
  EXPECT_DOUBLE_EQ(run().counters.at("fake kernel:CYCLES"), 7);
}

TEST_F(Benchmarks, ReportAnErrorForDeviceTimeWithNoGpu) {
  FakeGpu::get().is_present = false;
  add([](benchmark::State& state) {
    perfscope::profile_device_iterations(state, launch_twice);
  })->UseManualTime();
  EXPECT_THAT(run().error_message, testing::HasSubstr("no GPU"));
}

}  // namespace
