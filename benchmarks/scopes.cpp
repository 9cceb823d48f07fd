// What one scope costs through each interface, against two raw reads of the cycle counter.
#include <array>
#include <perfscope.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "compare.hpp"

void scope_in_shared_library();

#ifndef PERFSCOPE_CALL_SITES
#define PERFSCOPE_CALL_SITES 8
#endif

namespace {

void literal(benchmark::State& state) { compare_with_floor(state, literal_scope); }
BENCHMARK(literal);
BENCHMARK(literal)->Threads(2);

PERFSCOPE_ALWAYS_INLINE void annotated_function() { PERFSCOPE_FUNCTION(); }

void function(benchmark::State& state) {
  compare_with_floor(state, [] { annotated_function(); });
}
BENCHMARK(function);

void iteration_scope(benchmark::State& state) {
  compare_with_floor(state, [] { PERFSCOPE_ITERATION("timestep"); });
}
BENCHMARK(iteration_scope);

template <int Depth>
void nest() {
  PERFSCOPE_SCOPE("nested");
  if constexpr (Depth > 1) nest<Depth - 1>();
}

void sixteen_deep(benchmark::State& state) { compare_with_floor(state, &nest<16>, 16); }
BENCHMARK(sixteen_deep);

// clang-format off
#define SIBLING(n) { PERFSCOPE_SCOPE(#n); }
#define EIGHT(n) SIBLING(n##0) SIBLING(n##1) SIBLING(n##2) SIBLING(n##3) \
                 SIBLING(n##4) SIBLING(n##5) SIBLING(n##6) SIBLING(n##7)
void each_of_64() { EIGHT(a) EIGHT(b) EIGHT(c) EIGHT(d) EIGHT(e) EIGHT(f) EIGHT(g) EIGHT(h) }
// clang-format on

void sixty_four_siblings(benchmark::State& state) { compare_with_floor(state, &each_of_64, 64); }
BENCHMARK(sixty_four_siblings);

void shared_library(benchmark::State& state) {
  compare_with_floor(state, [] { scope_in_shared_library(); });
}
BENCHMARK(shared_library);

std::string name_of_length(const benchmark::State& state) {
  std::string name(static_cast<std::size_t>(state.range(0)), 'n');
  benchmark::DoNotOptimize(name);
  return name;
}

void run_time_name(benchmark::State& state) {
  const std::string name = name_of_length(state);
  compare_with_floor(state, [&] { const perfscope::Scope scope(name); });
}
BENCHMARK(run_time_name)->Arg(20)->Arg(200);

void begin_and_end(benchmark::State& state) {
  const std::string name = name_of_length(state);
  compare_with_floor(state, [&] {
    perfscope::begin_region(name);
    perfscope::end_region(name);
  });
}
BENCHMARK(begin_and_end)->Arg(20);

void names_in_random_order(benchmark::State& state) {
  std::mt19937 random(1);
  std::vector<std::string> names;
  names.reserve(block_size);
  for (int i = 0; i < block_size; ++i) {
    names.push_back("one of many: " +
                    std::to_string(random() % static_cast<unsigned>(state.range(0))));
  }
  const auto each_name = [&] {
    for (const std::string& name : names) const perfscope::Scope scope(name);
  };
  compare_with_floor(state, each_name, block_size);
}
BENCHMARK(names_in_random_order)->Arg(100)->Arg(5000);

void explicit_parent(benchmark::State& state) {
  const perfscope::Parent parent = [] {
    PERFSCOPE_SCOPE("parent");
    return perfscope::current();
  }();
  compare_with_floor(state, [&] { const perfscope::Scope scope("task", parent); });
}
BENCHMARK(explicit_parent);

void declared_work(benchmark::State& state) {
  compare_with_floor(state, [] {
    const perfscope::Scope scope("work");
    scope.add_flops(2);
  });
}
BENCHMARK(declared_work);

void with_config(benchmark::State& state, void (*change)(perfscope::Config&)) {
  perfscope::Config config{"none", true, "", {}};
  change(config);
  perfscope::configure(config);
  compare_with_floor(state, literal_scope);
  perfscope::configure({"none", true, "", {}});
}
BENCHMARK_CAPTURE(with_config, recording_off,
                  [](perfscope::Config& config) { config.enable = false; });
BENCHMARK_CAPTURE(with_config, excluded,
                  [](perfscope::Config& config) { config.exclude = "a lit*"; });
BENCHMARK_CAPTURE(with_config, sampled, [](perfscope::Config& config) { config.sampling = true; });
BENCHMARK_CAPTURE(with_config, traced, [](perfscope::Config& config) {
  config.output = "unwritten.trace.json";
})->Iterations(100);  // A full timeline costs nothing.

std::uint64_t carried = 1;

/// The estimate of steady work, over what the same calls take with no scope. Calls that do not
/// depend on each other overlap in the CPU.
void sampled_total(benchmark::State& state, bool dependent) {
  perfscope::Config config{"none", true, "", {}};
  config.sampling = true;
  perfscope::configure(config);
  const auto work = [steps = state.range(0), dependent] {
    std::uint64_t value = dependent ? carried : 1;
    for (auto i = steps; i > 0; --i) {
      value = value * value + 1;
      __asm__ volatile("" : "+r"(value));
    }
    carried = value;
  };
  std::vector<double> shares;
  const auto estimate = [&] {
    const perfscope::Profile profile = perfscope::measure([&] {
      for (int i = 0; i < 16 * block_size; ++i) {
        PERFSCOPE_SCOPE("steady");
        work();
      }
    });
    const auto total = static_cast<double>(profile.regions.at(0).host.total.count());
    shares.push_back(total / static_cast<double>(profile.elapsed.count()));
    return total / (16 * block_size);
  };
  compare_blocks(state, estimate, [&] { return time_block(work); });
  state.counters["over_its_own_loop"] = median(shares);
  perfscope::configure({"none", true, "", {}});
}
void lengths(benchmark::internal::Benchmark* each) {
  each->Arg(30)->Arg(100)->Arg(300)->Arg(1000)->Iterations(9);
}
BENCHMARK_CAPTURE(sampled_total, dependent, true)->Apply(lengths);
BENCHMARK_CAPTURE(sampled_total, independent, false)->Apply(lengths);

template <std::size_t Number>
void call_site() {
  const perfscope::Scope scope(perfscope::detail::ConstantName{
      {"site", 4, perfscope::detail::mix(Number, 0), perfscope::Kind::host}});
}

template <std::size_t... Numbers>
constexpr auto call_sites(std::index_sequence<Numbers...>) {
  return std::array<void (*)(), sizeof...(Numbers)>{&call_site<Numbers>...};
}

/// Each scope is at a call site of its own, and with `cold` all caches have been emptied before.
void many_call_sites(benchmark::State& state, bool cold) {
  static constexpr auto sites = call_sites(std::make_index_sequence<PERFSCOPE_CALL_SITES>());
  std::vector<char> flood(cold ? std::size_t{128} << 20U : 0);
  compare_blocks(
      state,
      [&] {
        for (std::size_t i = 0; i < flood.size(); i += 64) ++flood[i];
        const auto start = std::chrono::steady_clock::now();
        for (const auto site : sites) site();
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
                   .count() /
               sites.size();
      },
      [] { return time_block(two_clock_reads); });
}
BENCHMARK_CAPTURE(many_call_sites, warm, false)->Iterations(1000);
BENCHMARK_CAPTURE(many_call_sites, cold, true)->Iterations(100);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
