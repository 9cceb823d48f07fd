// Small programs that fault a known number of pages, picked by the first argument.
#include <papi.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <perfscope.hpp>
#include <string>
#include <thread>

namespace {

void touch(std::size_t pages) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const memory =
      mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (std::size_t i = 0; i < pages; ++i) static_cast<volatile char*>(memory)[i * page] = 1;
  munmap(memory, pages * page);
}

void region(const char* name, std::size_t pages) {
  PERFSCOPE_SCOPE(name);
  touch(pages);
}

void tree() {
  const auto step = [] {
    PERFSCOPE_SCOPE("outer");
    touch(100);
    region("inner", 1000);
    touch(10);
  };
  for (int i = 0; i < 70; ++i) step();  // Faults in the code, and all of perfscope's memory.
  perfscope::reset();
  step();
  step();
}

void open_across_reset() {
  PERFSCOPE_SCOPE("open");
  touch(5000);
  perfscope::reset();
  touch(1000);
  region("inner", 2000);
  std::exit(0);
}

void threads() {
  PERFSCOPE_SCOPE("team");
#pragma omp parallel num_threads(3)
  region("worker", 1000);

  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = descriptors();
  for (int i = 0; i < 50; ++i) std::thread(region, "short-lived", 100).join();
  std::printf("%td leaked\n", descriptors() - before);
}

/// Prints what the program's own set counts of 1000 faults.
void count_by_hand() {
  int set = PAPI_NULL;
  long long faults = -1;
  PAPI_library_init(PAPI_VER_CURRENT);
  PAPI_create_eventset(&set);
  PAPI_add_named_event(set, "perf::PAGE-FAULTS");
  if (PAPI_start(set) != PAPI_OK) std::exit(1);
  region("shared", 1000);
  PAPI_stop(set, &faults);
  std::printf("%lld ", faults);
}

void program_second() {
  region("before", 500);
  count_by_hand();
}

void shuts_down() {
  region("before", 500);
  {
    PERFSCOPE_SCOPE("across");
    PAPI_shutdown();
  }
  region("after", 500);
}

void restarts() {
  region("before", 500);
  PAPI_shutdown();
  count_by_hand();
  std::thread(region, "after", 500).join();
}

void forks() {
  PERFSCOPE_SCOPE("parent");
  if (fork() == 0) {
    std::thread(region, "thread", 200).join();
    region("child", 3000);
    return;
  }
  wait(nullptr);
  region("after", 1000);
}

void late() {
  PERFSCOPE_SCOPE("main");
  region("both", 100);
  perfscope::Config config;
  config.counters = "perf::PAGE-FAULTS";
  perfscope::configure(config);
  errno = EDOM;
  region("both", 100);
  region("after", 100);
  if (errno != EDOM) std::exit(1);
}

/// For some milliseconds of the thread's own time.
void compute(const std::string& name, int milliseconds) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  };
  PERFSCOPE_SCOPE(name);
  for (const auto end = now() + milliseconds; now() < end;) {
  }
}

void long_run() {
  compute("long", 1500);
  for (int i = 0; i < 3; ++i) compute("late " + std::to_string(i), 100);
  compute("brief", 1);
}

void around_team() {
  compute("alone", 60);
  PERFSCOPE_SCOPE("solver");
#pragma omp parallel num_threads(2)
  compute("loop", 30);
}

void own_hardware_events() {
  region("before", 1);
  int set = PAPI_NULL;
  PAPI_create_eventset(&set);
  if (PAPI_add_named_event(set, "PAPI_BR_INS") != PAPI_OK || PAPI_start(set) != PAPI_OK)
    std::exit(1);
  compute("shared", 100);
}

void as_nobody() {
  if (geteuid() == 0 && setuid(65534) != 0) std::exit(1);
  region("region", 100);
}

}  // namespace

int main(int, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)()> scenarios{{"tree", tree},
                                                    {"open_across_reset", open_across_reset},
                                                    {"threads", threads},
                                                    {"program_first", count_by_hand},
                                                    {"program_second", program_second},
                                                    {"shuts_down", shuts_down},
                                                    {"restarts", restarts},
                                                    {"forks", forks},
                                                    {"late", late},
                                                    {"long_run", long_run},
                                                    {"around_team", around_team},
                                                    {"own_hardware_events", own_hardware_events},
                                                    {"as_nobody", as_nobody}};
  scenarios.at(argv[1])();
}
