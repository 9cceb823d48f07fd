// Times two things in turn, in short blocks, so that drift in the machine's speed hits both alike.
#ifndef PERFSCOPE_BENCHMARKS_COMPARE_HPP
#define PERFSCOPE_BENCHMARKS_COMPARE_HPP

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <perfscope.hpp>
#include <vector>

inline constexpr int block_size = 16'384;

/// Nanoseconds for one of the `per_call` operations that `work` does.
template <class Work>
__attribute__((noinline)) double time_block(Work work, int per_call = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < block_size / per_call; ++i) work();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / block_size;
}

/// The floor: no timer can cost less.
inline constexpr auto two_clock_reads = [] {
  const auto begin = perfscope::detail::read_cycle_counter();
  benchmark::DoNotOptimize(perfscope::detail::read_cycle_counter() - begin);
};

inline constexpr auto literal_scope = [] { PERFSCOPE_SCOPE("a literal name"); };

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Each argument times one block. Reports the median of each, and of their ratio.
template <class Subject, class Baseline>
void compare_blocks(benchmark::State& state, Subject subject, Baseline baseline) {
  std::vector<double> subjects;
  std::vector<double> baselines;
  std::vector<double> ratios;
  for ([[maybe_unused]] auto iteration : state) {
    baselines.push_back(baseline());
    subjects.push_back(subject());
    ratios.push_back(subjects.back() / baselines.back());
  }
  state.counters["ns"] = {median(subjects), benchmark::Counter::kAvgThreads};
  state.counters["baseline_ns"] = {median(baselines), benchmark::Counter::kAvgThreads};
  state.counters["ratio"] = {median(ratios), benchmark::Counter::kAvgThreads};
}

template <class Work>
void compare_with_floor(benchmark::State& state, Work work, int per_call = 1) {
  compare_blocks(
      state, [&] { return time_block(work, per_call); },
      [] { return time_block(two_clock_reads); });
}

/// For `main`: runs the benchmarks with perfscope's own report turned off.
inline int run_benchmarks(int argc, char** argv) {
  perfscope::Config config;
  config.output = "none";
  perfscope::configure(config);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

#endif
