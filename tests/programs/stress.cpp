// Threads do random things to perfscope at once, and each snapshot must make sense.
// Arguments: a seed, seconds to run, and a number of calls to count at the end.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <perfscope.hpp>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", claim);
  std::abort();
}

void check(const perfscope::Profile& profile) {
  for (const perfscope::Region& region : profile.regions) {
    const perfscope::Times& times = region.host;
    require(!region.parent || *region.parent < region.id, "parents come first");
    require(times.self.count() >= 0 && times.self <= times.total,
            "self time is a part of the total");
    require(times.min <= times.max && region.open_calls <= region.calls,
            "counts and extremes agree");
    require(times.max <= profile.elapsed + std::chrono::milliseconds(1),
            "no call outlasts the run");
  }
}

void configure_at_random(std::mt19937& random) {
  perfscope::Config config;
  config.output = random() % 2 == 0 ? "stress.json" : "stress.cali,stress.trace.json";
  config.enable = random() % 8 != 0;
  config.sampling = random() % 2 == 0;
  config.exclude = random() % 4 == 0 ? "1*" : "";
  config.flush_every = std::chrono::milliseconds(random() % 2 * 200);
  perfscope::configure(config);
}

void act(std::mt19937& random, int depth) {
  const std::string name = std::to_string(random() % 3);
  const auto choice = random() % 1000;
  if (choice < 500 && depth < 3) {
    const perfscope::Scope scope(name);
    scope.add_items(1);
    if (depth == 0) scope.mark_iteration();
    for (auto children = random() % 4; children > 0; --children) act(random, depth + 1);
  } else if (choice < 980) {
    for (auto calls = random() % 300; calls > 0; --calls) PERFSCOPE_SCOPE("hot");
  } else if (choice < 990) {
    std::thread([name, parent = perfscope::current()] {
      const perfscope::Scope scope(name, parent);
    }).join();
  } else if (choice < 996) {
    check(perfscope::snapshot());
  } else if (choice < 998) {
    check(perfscope::measure([&] { act(random, 2); }));
  } else if (random() % 8 == 0) {
    random() % 2 == 0 ? perfscope::reset() : configure_at_random(random);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  require(argc == 4, "there are three arguments");
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(std::stod(argv[2]));
  std::vector<std::thread> threads;
  for (unsigned long i = 0; i < 4; ++i) {
    // NOLINTNEXTLINE(performance-inefficient-vector-operation)
    threads.emplace_back([end, random = std::mt19937(4 * std::stoul(argv[1]) + i)]() mutable {
      while (std::chrono::steady_clock::now() < end) act(random, 0);
    });
  }
  for (std::thread& thread : threads) thread.join();

  perfscope::Config config;
  config.output = "none";
  perfscope::configure(config);
  perfscope::reset();
  const std::uint64_t calls = std::stoull(argv[3]);
  for (std::uint64_t i = 0; i < calls; ++i) PERFSCOPE_SCOPE("counted");
  require(perfscope::snapshot().regions.at(0).calls == calls, "every call is counted");
}
