// What the plugin adds to Kokkos's calls, beside kokkos-tools' space-time-stack if that was found.
#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string>
#include <vector>

#include "sides.hpp"

namespace {

Workload with_tool(const char* tool, const Workload& workload) {
  return [=] {
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv(KOKKOS_VERSION >= 30700 ? "KOKKOS_TOOLS_LIBS" : "KOKKOS_PROFILE_LIBRARY", tool, 1);
    setenv("OMP_PROC_BIND", "false", 1);
    // NOLINTEND(concurrency-mt-unsafe)
    Kokkos::initialize();
    return workload();
  };
}

void added_time(benchmark::State& state, const Workload& workload) {
  compare_added_time(state, with_tool("", workload), with_tool(PLUGIN, workload),
                     *PEER != '\0' ? with_tool(PEER, workload) : Workload());
}

Workload kernels(std::size_t count, std::size_t name_size) {
  return [=] {
    std::vector<std::string> names(count);
    for (std::size_t i = 0; i < count; ++i)
      (names[i] = std::to_string(i) + " kernel").resize(name_size, '.');
    return [names, next = std::size_t{0}]() mutable {
      return time_block([&] {
        next = (next + 7919) % names.size();
        Kokkos::parallel_for(names[next], Kokkos::RangePolicy<Kokkos::Serial>(0, 1), [](int) {});
      });
    };
  };
}

std::function<double()> regions() {
  return [] {
    return time_block([] {
      Kokkos::Profiling::pushRegion("a region");
      Kokkos::Profiling::popRegion();
    });
  };
}

std::function<double()> allocations() {
  const Kokkos::HostSpace space;
  // The first is the largest, or the peer would copy all that are alive at each new peak.
  space.deallocate("peak", space.allocate("peak", 1 << 26), 1 << 26);
  for (int i = 0; i < 100'000; ++i)
    benchmark::DoNotOptimize(space.allocate(("view " + std::to_string(i)).c_str(), 64));
  return [space] {
    return time_block([&] { space.deallocate("temporary", space.allocate("temporary", 64), 64); });
  };
}

BENCHMARK_CAPTURE(added_time, empty_kernel, kernels(1, 12))->Iterations(100);
BENCHMARK_CAPTURE(added_time, name_of_100_characters, kernels(1, 100))->Iterations(100);
BENCHMARK_CAPTURE(added_time, among_10000_kernels, kernels(10'000, 12))->Iterations(200);
BENCHMARK_CAPTURE(added_time, region, regions)->Iterations(100);
BENCHMARK_CAPTURE(added_time, allocation_among_100000, allocations)->Iterations(50);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
