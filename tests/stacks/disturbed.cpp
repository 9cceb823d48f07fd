// Programs that abort if they notice the sampler, or that try to trip it up.

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <perfscope/scope.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "work.hpp"

namespace {

char** arguments = nullptr;

[[gnu::noinline]] void work(double milliseconds) { compute(milliseconds); }

/// As a container does.
void forbids_perf_events() {
  sock_filter rules[] = {{BPF_LD | BPF_W | BPF_ABS, 0, 0, 0},
                         {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_perf_event_open},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog filter{4, rules};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  execv(arguments[2], arguments + 2);
  std::abort();
}

void sleeps() {
  prctl(PR_SET_TIMERSLACK, 1);
  const timespec moment{0, 1000};
  repeat_for(
      300,
      [&] {
        for (volatile int i = 0; i < 50'000;) i = i + 1;
        errno = EDOM;
        require(nanosleep(&moment, nullptr) == 0 && ppoll(nullptr, 0, &moment, nullptr) == 0 &&
                errno == EDOM);
      },
      10);
}

volatile std::sig_atomic_t received[NSIG];

void takes_every_signal() {
  std::vector<int> taken;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction before {};
    if (sigaction(number, nullptr, &before) != 0 || number == SIGKILL || number == SIGSTOP)
      continue;
    require(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
    require(signal(number, [](int own) { received[own] = received[own] + 1; }) ==
            before.sa_handler);
    taken.push_back(number);
  }
  work(100);
  for (const int number : taken)
    require(received[number] == 0 && raise(number) == 0 && received[number] == 1);
  for (const int number : taken) signal(number, SIG_DFL);
  work(100);
}

void waits_for_urgent_signal() {
  sigset_t urgent;
  sigset_t now;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  pthread_sigmask(SIG_BLOCK, &urgent, nullptr);
  work(60);
  const timespec no_time{};
  require(pthread_sigmask(SIG_BLOCK, nullptr, &now) == 0 && sigismember(&now, SIGURG) == 1);
  require(sigtimedwait(&urgent, nullptr, &no_time) < 0);
  kill(getpid(), SIGURG);
  work(20);
  require(sigtimedwait(&urgent, nullptr, &no_time) == SIGURG &&
          sigtimedwait(&urgent, nullptr, &no_time) < 0);
  pthread_sigmask(SIG_UNBLOCK, &urgent, nullptr);
  work(120);
}

/// It has one thread and all its descriptors, and may close them.
void is_alone() {
  work(100);
  require(open("/dev/null", O_RDONLY) == 3 && dup(3) == 4 &&
          dlerror() == nullptr);  // NOLINT(concurrency-mt-unsafe)
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Threads:") continue;
  require(status >> word && word == "1");
  status.close();
  for (int descriptor = 3; descriptor < 100; ++descriptor) close(descriptor);
  work(100);
}

stack_t guarded_stack(std::size_t size) {
  constexpr std::size_t guard = 1 << 16;
  char* const memory = static_cast<char*>(
      mmap(nullptr, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + guard, size, PROT_READ | PROT_WRITE);
  return {memory + guard, 0, size};
}

void has_small_stacks() {
  const stack_t for_signals =
      guarded_stack(static_cast<std::size_t>(sysconf(_SC_MINSIGSTKSZ)) + 2048);
  require(sigaltstack(&for_signals, nullptr) == 0);
  work(100);
  ucontext_t outer;
  ucontext_t fibre;
  getcontext(&fibre);
  fibre.uc_stack = guarded_stack(1024);
  fibre.uc_link = &outer;
  makecontext(
      &fibre, [] { work(100); }, 0);
  swapcontext(&outer, &fibre);
}

[[gnu::noinline]] void throws(int depth) {
  const std::string held(100, 'x');
  if (depth == 0) throw std::runtime_error(held);
  throws(depth - 1);
}

void throws_and_loads() {
  std::vector<std::thread> threads(8);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] =
        std::thread([path = arguments[2] + std::string(i % 2 == 0 ? "/libsampled_one.so"
                                                                  : "/libsampled_other.so")] {
          repeat_for(
              arguments[3] != nullptr ? std::stod(arguments[3]) : 150,
              [&path] {
                void* const library = dlopen(path.c_str(), RTLD_NOW);
                reinterpret_cast<void (*)(double)>(dlsym(library, "enter"))(0.01);
                dlclose(library);
                try {
                  throws(10);
                } catch (const std::runtime_error&) {
                  std::thread([] {}).join();
                }
              },
              1);
        });
  }
  for (std::thread& thread : threads) thread.join();
}

void sets_its_output() {
  setenv("PERFSCOPE_OUTPUT", "own.json", 1);  // NOLINT(concurrency-mt-unsafe)
  PERFSCOPE_SCOPE("main");
}

}  // namespace

int main(int, char** given) {
  arguments = given;
  return choose(arguments[1], {{"forbids_perf_events", &forbids_perf_events},
                               {"sleeps", &sleeps},
                               {"takes_every_signal", &takes_every_signal},
                               {"waits_for_urgent_signal", &waits_for_urgent_signal},
                               {"is_alone", &is_alone},
                               {"has_small_stacks", &has_small_stacks},
                               {"throws_and_loads", &throws_and_loads},
                               {"sets_its_output", &sets_its_output}});
}
