// Programs whose time goes to known places.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <perfscope/scope.hpp>
#include <string>
#include <thread>
#include <vector>

#include "work.hpp"

namespace physics {

const char* argument = "";
volatile double sink = 1.5;

[[gnu::noinline]] void heavy(double milliseconds) { compute(milliseconds); }

template <class T>
[[gnu::noinline]] void light(const T& milliseconds) {
  compute(milliseconds + 0.001);
}

[[gnu::noinline]] void step(double factor) {
  heavy(factor * 60);  // The long call.
  light(20.0);
}

void plain() {
  for (int i = 0; i < 4; ++i) step(*argument != '\0' ? std::stod(argument) : 1);
}

/// A thread that shares its core can give way in system calls, and so run between the scheduler's
/// ticks. It then ends with none, so that some ticks are sure to find it.
void runs_between_ticks() {
  compute(400);
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(150);
  while (std::chrono::steady_clock::now() < end) continue;
  std::printf("%f\n", cpu_milliseconds());
}

[[gnu::noinline]] void regions() {
  PERFSCOPE_SCOPE("all");
  for (int i = 0; i < 1000; ++i) {
    {
      PERFSCOPE_SCOPE("computes");
      heavy(0.3);
    }
    {
      PERFSCOPE_SCOPE("sleeps");
      usleep(300);
    }
    PERFSCOPE_SCOPE("asks");
    static char buffer[1 << 14];
    repeat_for(
        0.3, [] { syscall(SYS_getrandom, buffer, sizeof buffer, 0); }, 1);
  }
}

[[gnu::noinline]] void in_masked_thread() { compute(80.1); }
[[gnu::noinline]] int in_c_thread(void*) { return compute(80.2), 7; }
[[gnu::noinline]] void in_child() { compute(80.3); }

void load(const char* name, double milliseconds) {
  void* const library = dlopen((argument + std::string(name)).c_str(), RTLD_NOW);
  require(library != nullptr);
  reinterpret_cast<void (*)(double)>(dlsym(library, "enter"))(milliseconds);
  dlclose(library);
}

void everywhere() {
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(nullptr);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::thread(&in_masked_thread).join();
  thrd_t thread{};
  int result = 0;
  require(thrd_create(&thread, &in_c_thread, nullptr) == thrd_success &&
          thrd_join(thread, &result) == thrd_success && result == 7);
  for (int i = 0; i < 4; ++i) {  // Each takes the other's address.
    load("/libsampled_one.so", 20);
    load("/libsampled_other.so", 20);
  }
}

[[gnu::noinline]] void allocates() {
  repeat_for(
      200,
      [] {
        char* volatile memory = new char[2000];
        delete[] memory;
      },
      5000);
}

[[gnu::noinline]] void copies() {
  std::vector<char> buffer(1 << 20);
  repeat_for(200, [&] {
    std::memmove(buffer.data(), &buffer[static_cast<std::size_t>(sink * 1000)],
                 static_cast<std::size_t>(sink * 5e5));
  });
}

[[gnu::noinline]] void spins() {
  pthread_spinlock_t lock{};
  pthread_spin_init(&lock, 0);
  pthread_spin_lock(&lock);
  clockid_t spinner{};
  pthread_getcpuclockid(pthread_self(), &spinner);
  std::thread holder([&] {
    for (timespec spun{}; spun.tv_sec == 0 && spun.tv_nsec < 200'000'000; usleep(5000))
      clock_gettime(spinner, &spun);
    pthread_spin_unlock(&lock);
  });
  pthread_spin_lock(&lock);
  holder.join();
}

[[gnu::noinline]] void raises() {
  repeat_for(
      200, [] { sink = std::pow(std::sin(sink) + 2, sink / 3); }, 5000);
}

/// The two threads have a core each, and the one on core `argument` has more to do.
void uneven_cores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<std::thread> team;
  PERFSCOPE_SCOPE("all");
  const perfscope::Parent parent = perfscope::current();
  for (std::size_t core = 0; team.size() < 2; ++core) {
    if (CPU_ISSET(core, &allowed) == 0) continue;
    team.emplace_back([core, parent] {
      cpu_set_t own{};
      CPU_SET(core, &own);
      sched_setaffinity(0, sizeof own, &own);
      const perfscope::Scope scope("team", parent);
      heavy(std::to_string(core) == argument ? 200 : 60);
    });
  }
  for (std::thread& thread : team) thread.join();
}

void is_killed() {
  heavy(100);
  raise(SIGTERM);
}

}  // namespace physics

int main(int count, char** arguments) {
  using namespace physics;
  if (count > 2) argument = arguments[2];
  return choose(arguments[1], {{"plain", &plain},
                               {"runs_between_ticks", &runs_between_ticks},
                               {"regions", &regions},
                               {"everywhere", &everywhere},
                               {"allocates", &allocates},
                               {"copies", &copies},
                               {"spins", &spins},
                               {"raises", &raises},
                               {"uneven_cores", &uneven_cores},
                               {"is_killed", &is_killed}});
}
