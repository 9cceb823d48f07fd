// What one scope costs through each interface, against two raw reads of the cycle counter.
#include <perfscope.hpp>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "compare.hpp"

void scope_in_shared_library();

namespace {

void literal(benchmark::State& state) { compare_with_floor(state, literal_scope); }
BENCHMARK(literal);
BENCHMARK(literal)->Threads(2);

PERFSCOPE_HOT void annotated_function() { PERFSCOPE_FUNCTION(); }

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

void with_config(benchmark::State& state, bool enable, const char* exclude) {
  perfscope::configure({"none", enable, exclude, {}});
  compare_with_floor(state, literal_scope);
  perfscope::configure({"none", true, "", {}});
}
BENCHMARK_CAPTURE(with_config, recording_off, false, "");
BENCHMARK_CAPTURE(with_config, excluded, true, "a lit*");

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
