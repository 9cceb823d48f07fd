// Work of a known length in CPU time, whatever the machine's speed, and a way to choose a scenario.

#ifndef PERFSCOPE_TESTS_STACKS_WORK_HPP
#define PERFSCOPE_TESTS_STACKS_WORK_HPP

#include <cstdlib>
#include <ctime>
#include <initializer_list>
#include <string_view>
#include <utility>

inline double cpu_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

template <class Step>
[[gnu::always_inline]] inline void repeat_for(double milliseconds, Step step, int batch = 100) {
  for (const double end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (int i = 0; i < batch; ++i) step();
  }
}

[[gnu::always_inline]] inline void compute(double milliseconds) {
  for (const double end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
    for (volatile int i = 0; i < 50'000;) i = i + 1;  // The hot line.
  }
}

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline int choose(const char* name,
                  std::initializer_list<std::pair<std::string_view, void (*)()>> all) {
  for (const auto& [each, scenario] : all) {
    if (each == name) return scenario(), 0;
  }
  return 2;
}

#endif
