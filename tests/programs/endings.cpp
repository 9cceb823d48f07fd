// Programs that end in the way that the first argument names, inside "main > solve".
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <perfscope.hpp>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

void say(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

void waits() {
  say("ready");
  std::getchar();
}

int* volatile nowhere = nullptr;

int overflow(int depth) {
  volatile char frame[1000] = {};
  return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

void frees_twice() {
  std::thread([] {}).join();  // The allocator then takes its lock, and holds it when it aborts.
  void* volatile block = std::malloc(5000);
  void* volatile const keeps_it_from_the_top = std::malloc(5000);
  std::free(block);
  std::free(block);  // NOLINT(clang-analyzer-unix.Malloc)
  std::free(keeps_it_from_the_top);
}

// The program's own handlers.

void on_signal(int) {
  if (write(STDOUT_FILENO, "handled\n", 8) != 8) _exit(1);
}

/// As Python and Open MPI do.
void handles_only_a_default() {
  struct sigaction old {};
  sigaction(SIGTERM, nullptr, &old);
  if (old.sa_handler == SIG_DFL && std::signal(SIGTERM, on_signal) != SIG_DFL) std::abort();
  std::raise(SIGTERM);
}

void handles_and_raises_again() {
  std::signal(SIGTERM, [](int signal) {
    on_signal(signal);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  });
  std::raise(SIGTERM);
}

// Hard moments.

void call(const std::string& name) { PERFSCOPE_SCOPE(name); }

void is_busy() {
  const auto work = [](unsigned seed) {
    std::minstd_rand random(seed);
    std::vector<std::string> blocks(50);
    for (;;) {
      const perfscope::Scope scope("busy " + std::to_string(random() % 20));
      blocks[random() % blocks.size()] = std::string(random() % 20'000, 'x');
      for (int i = 0; i < 30; ++i) call("leaf");
      if (random() % 200 == 0) static_cast<void>(perfscope::snapshot());
      if (random() % 500 == 0) perfscope::flush();
      if (random() % 500 == 0) perfscope::set_metadata("key", blocks[0].size());
    }
  };
  for (unsigned seed = 1; seed < 3; ++seed) std::thread(work, seed).detach();
  say("ready");
  work(3);
}

void forks_a_child() {
  if (fork() == 0) {
    call("child");
    _exit(0);
  }
  wait(nullptr);
}

/// As a pool does with its workers: the signal comes just as they start, or as they call `_exit`.
void terminates_children() {
  auto* const is_done = static_cast<volatile bool*>(
      mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  for (int i = 0; i < 400; ++i) {
    const bool works = i % 2 == 0;
    *is_done = false;
    const pid_t child = fork();
    if (child == 0) {
      if (!works) pause();
      call("child");
      *is_done = true;
      _exit(0);
    }
    while (works && !*is_done) sched_yield();
    const auto delay = std::chrono::nanoseconds(works ? 20 * i : 1000 * i);
    for (const auto start = std::chrono::steady_clock::now();
         std::chrono::steady_clock::now() < start + delay;) {
    }
    kill(child, SIGTERM);
    wait(nullptr);
  }
}

}  // namespace

int main(int, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)()> programs{
      {"waits", waits},
      {"abort", [] { std::abort(); }},
      {"throws", [] { throw std::runtime_error("diverged"); }},
      {"crashes", [] { *nowhere = 1; }},
      {"overflows", [] { overflow(0); }},
      {"overflows_on_a_thread", [] { std::thread([] { call("worker"), overflow(0); }).join(); }},
      {"frees_twice", frees_twice},
      {"_exit", [] { _exit(3); }},
      {"quick_exit", [] { std::quick_exit(3); }},
      {"handles_only_a_default", handles_only_a_default},
      {"handles_and_raises_again", handles_and_raises_again},
      {"handled_from_the_start", [] { std::raise(SIGUSR2); }},
      {"is_busy", is_busy},
      {"forks_a_child", forks_a_child},
      {"terminates_children", terminates_children},
      {"returns", [] {}}};
  std::signal(SIGUSR2, on_signal);
  PERFSCOPE_SCOPE("main");
  call("setup");
  PERFSCOPE_SCOPE("solve");
  programs.at(argv[1])();
}
