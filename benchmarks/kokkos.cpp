// What the plugin adds to Kokkos's calls, beside kokkos-tools' space-time-stack if that was found.
//
// Kokkos loads one tool and reads its settings once, so each side is a process of its own. They
// take turns, a block at a time.
#include <sys/wait.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compare.hpp"

namespace {

/// Prepares in the child, and gives what times one block there.
using Workload = std::function<std::function<double()>()>;

class Side {
 public:
  Side(const char* tool, const Workload& workload) {
    if (pipe(requests_) != 0 || pipe(answers_) != 0 || (child_ = fork()) < 0) std::abort();
    if (child_ > 0) return;
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv(KOKKOS_VERSION >= 30700 ? "KOKKOS_TOOLS_LIBS" : "KOKKOS_PROFILE_LIBRARY", tool, 1);
    setenv("OMP_PROC_BIND", "false", 1);
    // NOLINTEND(concurrency-mt-unsafe)
    Kokkos::initialize();
    const std::function<double()> block = workload();
    for (char request = 0; read(requests_[0], &request, 1) == 1;) {
      const double time = block();
      if (write(answers_[1], &time, sizeof time) < 0) break;
    }
    _exit(0);
  }
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;

  ~Side() {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
    for (const int end : {requests_[0], requests_[1], answers_[0], answers_[1]}) close(end);
  }

  [[nodiscard]] double time_a_block() const {
    double time = 0;
    if (write(requests_[1], "", 1) != 1 || read(answers_[0], &time, sizeof time) <= 0) std::abort();
    return time;
  }

 private:
  int requests_[2]{};
  int answers_[2]{};
  pid_t child_ = 0;
};

void added_time(benchmark::State& state, const Workload& workload) {
  const Side bare("", workload);
  const Side plugin(PLUGIN, workload);
  const auto peer = *PEER != '\0' ? std::make_unique<Side>(PEER, workload) : nullptr;
  std::vector<double> ours;
  std::vector<double> theirs;
  for ([[maybe_unused]] auto iteration : state) {
    const double base = bare.time_a_block();
    ours.push_back(plugin.time_a_block() - base);
    if (peer != nullptr) theirs.push_back(peer->time_a_block() - base);
  }
  state.counters["ns"] = median(ours);
  if (peer == nullptr) return;
  state.counters["peer_ns"] = median(theirs);
  state.counters["peer_over_ours"] = median(theirs) / median(ours);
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
