// The critical path of the reduction, by simulation: the real encoding and merge, and a modelled
// network. Each step waits for a child that has merged as many ranks as the receiver has.

#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <perfscope/analysis/merge.hpp>
#include <perfscope/profile/labels.hpp>
#include <random>
#include <string>
#include <utility>

#include "../plugins/mpi/wire.hpp"

namespace {

using perfscope::Duration;
using perfscope::Profile;

constexpr std::size_t regions = 1000;
constexpr int steps = 17;  // 131,072 ranks.
// By then the histograms have all the bins that they ever will, so later steps merge a copy.
constexpr int steps_with_distinct_ranks = 7;

constexpr double latency = 10e-6;
constexpr double bytes_per_second = 1e9;

/// Each region has 100 calls, whose lengths vary by a factor of `range`.
Profile one_rank(std::uint64_t rank, double range) {
  std::mt19937_64 random(rank);
  std::uniform_real_distribution<double> exponent(0, std::log(range));
  Profile profile;
  perfscope::detail::metadatum(profile.metadata, "rank").set(rank);
  for (std::size_t id = 0; id < regions; ++id) {
    perfscope::Region& region = profile.regions.emplace_back();
    region.id = id;
    if (id % 10 != 0) region.parent = id - id % 10;
    region.name = "Solver::region_number_" + std::to_string(id);
    region.threads = 1;
    perfscope::Times& times = region.host;
    for (region.calls = 0; region.calls < 100; times.calls = ++region.calls) {
      const Duration call(std::llround(10'000 * std::exp(exponent(random))));
      times.histogram.push_back({call, 1});
      times.wall = times.self = times.total += call;
    }
    perfscope::detail::summarise_histogram(times);
  }
  return profile;
}

Profile merged_ranks(std::uint64_t first, int depth, double range) {
  if (depth == 0) return one_rank(first, range);
  return merge(merged_ranks(first, depth - 1, range),
               merged_ranks(first + (std::uint64_t{1} << (depth - 1)), depth - 1, range));
}

template <class Work>
void add_cpu_time(double& seconds, Work work) {
  const std::clock_t start = std::clock();
  work();
  seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void critical_path(benchmark::State& state) {
  const auto range = static_cast<double>(state.range(0));
  benchmark::UserCounters& counters = state.counters;
  for ([[maybe_unused]] auto iteration : state) {
    Profile root = one_rank(0, range);
    for (int step = 0; step < steps; ++step) {
      Profile child = step < steps_with_distinct_ranks
                          ? merged_ranks(std::uint64_t{1} << step, step, range)
                          : root;
      std::string message;
      add_cpu_time(counters["encode_s"], [&] { message = perfscope::mpi::encode(child); });
      const auto size = static_cast<double>(message.size());
      counters["network_s"] += latency + size / bytes_per_second;
      counters["last_message_MB"] = size / 1e6;
      child = {};
      add_cpu_time(counters["decode_s"],
                   [&] { child = perfscope::mpi::decode(message).value_or(Profile{}); });
      add_cpu_time(counters["merge_s"], [&] { root = merge(std::move(root), std::move(child)); });
    }
    counters["ranks"] = static_cast<double>(root.merged_ranks);
    counters["bins_per_region"] = static_cast<double>(root.regions.back().host.histogram.size());
    state.SetIterationTime(counters["encode_s"] + counters["network_s"] + counters["decode_s"] +
                           counters["merge_s"]);
  }
}

BENCHMARK(critical_path)
    ->ArgName("range")
    ->Arg(2)
    ->Arg(1000)
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace

BENCHMARK_MAIN();
