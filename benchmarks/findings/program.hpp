// Programs that come in pairs: one with a fault, and its twin with the fault mended.
#ifndef PERFSCOPE_BENCHMARKS_FINDINGS_PROGRAM_HPP
#define PERFSCOPE_BENCHMARKS_FINDINGS_PROGRAM_HPP

#include <cstdio>
#include <initializer_list>
#include <string_view>

struct Program {
  const char* name;
  void (*run)(bool faulty);
};

/// Runs the one that the arguments name.
inline int run_one(int argc, char** argv, std::initializer_list<Program> programs) {
  for (const Program& program : programs) {
    if (argc != 3 || std::string_view(argv[1]) != program.name) continue;
    program.run(std::string_view(argv[2]) == "fault");
    return 0;
  }
  std::fprintf(stderr, "usage: %s NAME fault|twin, where NAME is one of:\n", argv[0]);
  for (const Program& program : programs) std::fprintf(stderr, "  %s\n", program.name);
  return 2;
}

/// A chain of arithmetic that takes about that many microseconds.
inline void compute(int microseconds) {
  volatile double kept = 1;
  double value = kept;
  for (long i = 0; i < 600L * microseconds; ++i) value = value * 0.999 + 0.5;
  kept = value;
}

#endif
