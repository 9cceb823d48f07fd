// What inspecting a copy costs, against bare xxHash on the same buffer.
#include <algorithm>
#include <chrono>
#include <perfscope/backends/gpu/transfer_content/inspection.hpp>
#include <random>
#include <vector>

#include "compare.hpp"

namespace {

namespace detail = perfscope::detail;

enum class Content { random, constant, constant_but_for_the_end };

/// Nanoseconds for each byte.
template <class Work>
double time_per_byte(std::size_t bytes, Work work) {
  const int calls = static_cast<int>(std::max<std::size_t>((std::size_t{4} << 20U) / bytes, 1));
  return time_block(work, block_size / calls) * block_size / calls / static_cast<double>(bytes);
}

/// The ratio is of times, so 1.25 is 80% of the speed.
void inspect(benchmark::State& state, Content content) {
  std::vector<char> data(static_cast<std::size_t>(state.range(0)), 1);
  if (content == Content::random) std::generate(data.begin(), data.end(), std::minstd_rand());
  if (content == Content::constant_but_for_the_end) data.back() = 2;
  const std::vector<char> device(data.size());

  perfscope::Config config;
  config.output = "none";
  config.values = true;
  perfscope::configure(config);
  PERFSCOPE_SCOPE("around the copy");
  detail::Thread& thread = *detail::recording_thread();
  const detail::Copy copy{device.data(), data.data(), data.size(), data.data()};
  const auto ours = [&] {
    detail::find_inspector(&thread)->inspect(thread, *thread.current.owner_read(), copy);
  };
  const auto bare = [&] { benchmark::DoNotOptimize(XXH3_64bits(data.data(), data.size())); };
  compare_blocks(
      state, [&] { return time_per_byte(data.size(), ours); },
      [&] { return time_per_byte(data.size(), bare); });
}

void sizes(benchmark::internal::Benchmark* each) {
  each->Arg(4 << 10)->Arg(16 << 10)->Arg(64 << 10)->Arg(1 << 20)->Arg(64 << 20)->Iterations(200);
}

BENCHMARK_CAPTURE(inspect, random, Content::random)->Apply(sizes);
BENCHMARK_CAPTURE(inspect, constant, Content::constant)->Apply(sizes);
BENCHMARK_CAPTURE(inspect, constant_but_for_the_end, Content::constant_but_for_the_end)
    ->Apply(sizes);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
