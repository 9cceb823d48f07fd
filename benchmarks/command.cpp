// The CPU time and peak memory of the perfscope command, and of cali-query where it is found.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <perfscope.hpp>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <vector>

#include "large_tree.hpp"
#include "support/scratch_folder.hpp"

namespace {

struct Cost {
  double seconds;
  double megabytes;
};

/// In a process of its own, so that its memory counts for nothing else.
template <class Work>
Cost cost_of(Work work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) std::abort();
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

/// Runs the commands in turn, and prints each one's median.
void measure(const std::string& title, const std::vector<std::string>& commands) {
  constexpr std::size_t rounds = 5;
  std::vector<std::vector<Cost>> costs(commands.size());
  for (std::size_t run = 0; run < rounds * commands.size(); ++run) {
    const std::string line = "exec >/dev/null " + commands[run % commands.size()];
    costs[run % commands.size()].push_back(
        cost_of([&] { return execl("/bin/sh", "sh", "-c", line.c_str(), nullptr) == 0; }));
  }
  std::printf("%s\n", title.c_str());
  for (std::size_t i = 0; i < commands.size(); ++i) {
    std::sort(costs[i].begin(), costs[i].end(),
              [](Cost a, Cost b) { return a.seconds < b.seconds; });
    const Cost median = costs[i][rounds / 2];
    std::printf("  %7.3f s %6.0f MB  %.70s\n", median.seconds, median.megabytes,
                commands[i].substr(commands[i].rfind('/', commands[i].find(' ')) + 1).c_str());
  }
  std::fflush(stdout);
}

/// perfscope::write would add the process id to a forked child's file names.
bool save(const perfscope::Profile& profile, const std::string& path) {
  return static_cast<bool>(save(profile, *perfscope::detail::Formats().of(path), path));
}

void measure_merge(int ranks, int regions, int calls) {
  std::filesystem::remove_all("job");
  std::filesystem::create_directory("job");
  cost_of([=] {
    for (int rank = 0; rank < ranks; ++rank) {
      record_large_tree(regions, calls);
      perfscope::set_metadata("rank", rank);
      perfscope::set_metadata("ranks", ranks);
      const perfscope::Profile profile = perfscope::snapshot();
      const std::string stem = "job/" + std::to_string(rank);
      if (!save(profile, stem + ".json") || !save(profile, stem + ".cali")) return false;
    }
    return true;
  });
  std::vector<std::string> commands{PERFSCOPE " report job/*.json", PERFSCOPE " report job/*.cali"};
#ifdef CALI_QUERY
  commands.emplace_back(CALI_QUERY
                        " -q 'SELECT sum(sum#rc.count), sum(sum#sum#time.duration), "
                        "min(iscale#sum#time.duration.ns), avg(iscale#sum#time.duration.ns), "
                        "max(iscale#sum#time.duration.ns) "
                        "GROUP BY path FORMAT tree' job/*.cali");
#endif
  measure(fmt::format("{} ranks of {} regions with {} calls", ranks, regions, calls), commands);
}

void measure_large(int regions) {
  for (const char* file : {"base.json", "new.json"}) {
    cost_of([=] {
      record_large_tree(regions, 3);
      return save(perfscope::snapshot(), file);
    });
  }
  std::vector<std::string> commands;
  for (const char* arguments :
       {"report base.json", "report base.json --flat", "report base.json --sort self",
        "report base.json --format html", "report base.json --format csv",
        "diff base.json new.json", "diff base.json new.json --format html"})
    commands.push_back(fmt::format("{} {}", PERFSCOPE, arguments));
  measure(fmt::format("{} regions in {} MB", regions,
                      std::filesystem::file_size("base.json") / 1'000'000),
          commands);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  perfscope::Config config;
  config.output = "none";  // Or each child that records would print a report.
  perfscope::configure(config);
  const perfscope::tool::ScratchFolder scratch;
  std::filesystem::current_path(scratch.path);
  measure("a program that does nothing", {"true", PERFSCOPE " run -- true 2>&1"});
  measure_merge(128, 1000, 3);
  measure_merge(1024, 1000, 3);
  measure_merge(1024, 100, 1000);
  measure_large(100'000);
  measure_large(1'000'000);
}
