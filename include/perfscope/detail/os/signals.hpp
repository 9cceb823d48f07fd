// The signals that end a process, and a stack to handle them on.

#ifndef PERFSCOPE_DETAIL_OS_SIGNALS_HPP
#define PERFSCOPE_DETAIL_OS_SIGNALS_HPP

#include <sys/mman.h>

#include <csignal>
#include <perfscope/detail/os/guards.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

struct FatalSignal {
  int number;
  const char* name;
};

inline constexpr FatalSignal fatal_signals[] = {
    {SIGHUP, "SIGHUP"},       {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},
    {SIGTRAP, "SIGTRAP"},     {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
    {SIGUSR1, "SIGUSR1"},     {SIGSEGV, "SIGSEGV"}, {SIGUSR2, "SIGUSR2"}, {SIGPIPE, "SIGPIPE"},
    {SIGALRM, "SIGALRM"},     {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"},
    {SIGVTALRM, "SIGVTALRM"}, {SIGPROF, "SIGPROF"}, {SIGPWR, "SIGPWR"},   {SIGSYS, "SIGSYS"}};

/// Null if it is not one of those.
inline const char* name_of_fatal(int signal) noexcept {
  for (const FatalSignal& each : fatal_signals) {
    if (each.number == signal) return each.name;
  }
  return nullptr;
}

/// Does the program raise it by a fault of its own?
inline bool is_crash(int signal) noexcept {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
         signal == SIGTRAP || signal == SIGABRT;
}

inline constexpr std::size_t signal_stack_size = std::size_t{256} << 10U;

/// So that a stack overflow can be handled. A thread that has such a stack keeps its own.
inline void enter_signal_stack(void*& memory) noexcept {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
  if (memory == nullptr)
    memory = mmap(nullptr, signal_stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
  if (memory == MAP_FAILED) memory = nullptr;
  stack = {memory, 0, signal_stack_size};
  if (memory != nullptr) sigaltstack(&stack, nullptr);
}

inline void leave_signal_stack(const void* memory) noexcept {
  stack_t stack{};
  if (memory == nullptr || sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != memory) return;
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
