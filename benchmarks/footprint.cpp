// What perfscope adds to a program's memory and to its build time.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <perfscope.hpp>
#include <string>

#include "compare.hpp"

namespace {

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void memory_per_region(benchmark::State& state) {
  const auto regions = state.range(0);
  const auto calls = state.range(1);
  const perfscope::Scope parent("calls: " + std::to_string(calls));
  const double before = resident_bytes();
  for ([[maybe_unused]] auto iteration : state) {
    for (auto i = regions; i > 0; --i) {
      const std::string name = "region " + std::to_string(i);
      for (auto call = calls; call > 0; --call) const perfscope::Scope scope(name);
    }
  }
  state.counters["bytes"] = (resident_bytes() - before) / static_cast<double>(regions);
}
BENCHMARK(memory_per_region)
    ->ArgNames({"regions", "calls"})
    ->Args({100'000, 3})
    ->Args({20'000, 10})
    ->Args({1000, 1000})
    ->Args({1000, 100'000})
    ->Iterations(1);

double compile_seconds(benchmark::State& state, const std::string& flags) {
  const std::string command = COMPILER " -std=c++17 -O2 -c -o /dev/null -I'" SOURCE_DIR
                                       "/include' '" SOURCE_DIR "/benchmarks/small_file.cpp' " +
                              flags;
  const auto start = std::chrono::steady_clock::now();
  // NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe)
  if (std::system(command.c_str()) != 0) state.SkipWithError("the compiler failed");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void added_compile_time(benchmark::State& state, const char* flags) {
  std::vector<double> added;
  std::vector<double> ratios;
  for ([[maybe_unused]] auto iteration : state) {
    const double with = compile_seconds(state, flags);
    const double without = compile_seconds(state, "");
    added.push_back(with - without);
    ratios.push_back(with / without);
  }
  state.counters["seconds"] = median(added);
  state.counters["over_plain"] = median(ratios);
}
BENCHMARK_CAPTURE(added_compile_time, light, "'-DHEADER=<perfscope/scope.hpp>'")->Iterations(15);
BENCHMARK_CAPTURE(added_compile_time, full, "'-DHEADER=<perfscope.hpp>'")->Iterations(5);
BENCHMARK_CAPTURE(added_compile_time, compiled, "'-DHEADER=<perfscope.hpp>' -DPERFSCOPE_COMPILED")
    ->Iterations(15);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
