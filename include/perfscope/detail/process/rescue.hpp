// Saves the profile of a process that a signal, `_exit` or `quick_exit` ends.
//
// A handler stands in for a signal's default action only, and the program must not notice. Its
// calls that ask for a signal's action are therefore redirected, and are told of the default.

#ifndef PERFSCOPE_DETAIL_PROCESS_RESCUE_HPP
#define PERFSCOPE_DETAIL_PROCESS_RESCUE_HPP

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <perfscope/detail/os/imports.hpp>
#include <perfscope/detail/os/signals.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr unsigned seconds_to_rescue = 5;

inline bool is_ending_thread() noexcept {
  return module_registry.load()->ending_thread.load() == this_thread_id();
}

// The signal may have landed in the allocator, or come of its corruption, so the thread that writes
// the profile gets memory of its own. Other threads go on as before.

template <std::size_t Which>
void* allocate_apart(std::size_t size);
template <std::size_t Which>
void free_apart(void* memory, std::size_t size) noexcept;

inline Redirect (&allocators())[5] {
  static Redirect list[]{{"malloc", &allocate_apart<0>},
                         {"_Znwm", &allocate_apart<1>},
                         {"free", &free_apart<2>},
                         {"_ZdlPv", &free_apart<3>},
                         {"_ZdlPvm", &free_apart<4>}};
  return list;
}

inline Arena arena_apart;

template <std::size_t Which>
void* allocate_apart(std::size_t size) {
  return is_ending_thread() ? allocate(arena_apart, size + 1)
                            : allocators()[Which].real<void*(std::size_t)>()(size);
}

template <std::size_t Which>
void free_apart(void* memory, std::size_t size) noexcept {
  if (!is_ending_thread()) allocators()[Which].real<void(void*, std::size_t)>()(memory, size);
}

// The program's view of the signals, and its ways out.

inline int hide_from_sigaction(int signal, const struct sigaction* action,
                               struct sigaction* old) noexcept;
template <std::size_t Which>
sighandler_t hide_from_signal(int signal, sighandler_t handler) noexcept;
template <std::size_t Which>
[[noreturn]] void rescue_and_exit(int status) noexcept;

inline Redirect (&endings())[5] {
  static Redirect list[]{{"sigaction", &hide_from_sigaction},
                         {"signal", &hide_from_signal<1>},
                         {"__sysv_signal", &hide_from_signal<2>},
                         {"_exit", &rescue_and_exit<3>},
                         {"_Exit", &rescue_and_exit<4>}};
  return list;
}

inline int set_action(int signal, const struct sigaction* action, struct sigaction* old) noexcept {
  auto* const real = endings()[0].real<decltype(set_action)>();
  return real != nullptr ? real(signal, action, old) : sigaction(signal, action, old);
}

inline SingleWriter<int> ending_signal;
inline SingleWriter<int> ending_status;

inline void restore_default(int signal) noexcept {
  const struct sigaction action {};
  set_action(signal, &action, nullptr);
}

/// When the time is up, or the rescue has crashed.
inline void give_up(int) noexcept {
  const int signal = ending_signal.load();
  if (signal == 0) syscall(SYS_exit_group, ending_status.load());
  restore_default(signal);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  raise(signal);
}

/// Whether the process has recorded since it began. A forked child has its parent's open scopes.
inline bool has_recorded(const Registry& registry) noexcept {
  for (const Thread& thread : registry.threads()) {
    if (registry.pid == registry.origin.pid || thread.epoch.load() == registry.epoch.load())
      return true;
  }
  return false;
}

/// Takes a lock for good. Its holder may be waiting for something that this thread has.
inline void seize(pthread_mutex_t& mutex, int seconds) noexcept {
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += seconds;
  if (pthread_mutex_timedlock(&mutex, &deadline) != ETIMEDOUT) return;
  mutex = unlocked_mutex;
  pthread_mutex_lock(&mutex);
}

/// Writes the outputs, marked as partial if there is a `cause`. The caller then ends the process.
inline void rescue(int signal, int status, const char* cause) noexcept {
  Registry& registry = *module_registry.load();
  const Settings* const settings = registry.settings.load();
  if (getpid() != registry.pid || settings == nullptr || !settings->config.rescue ||
      registry.is_reported.load() || !has_recorded(registry))
    return;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_ONSTACK) != 0 && stack.ss_size < signal_stack_size / 4) return;
  // First, since a signal that came once this thread is the ending one would pass for a crash of
  // the rescue. A pool sends its workers SIGTERM just as they call `_exit`.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int open : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT}) sigdelset(&blocked, open);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if (!registry.ending_thread.compare_exchange(0, this_thread_id())) {
    stand_by(registry);
    return give_up(0);
  }
  ending_signal.store(signal);
  ending_status.store(status);
  struct sigaction deadline {};
  deadline.sa_handler = &give_up;
  set_action(SIGALRM, &deadline, nullptr);
  alarm(seconds_to_rescue);
  Redirects(allocators()).apply();
  run_guarded([&] {
    SpinDeadline::is_hurried.store(true);
    pthread_mutex_unlock(&registry.mutex);  // If this thread was stopped with it.
    seize(registry.delivery, 2);
    seize(registry.mutex, 1);
    if (registry.is_reported.load()) return;
    registry.exit_report_begun = true;
    // This thread may have been stopped in a snapshot, whose marks are still in the nodes.
    for (const Thread& thread : registry.threads()) {
      for (Node* node = thread.newest.load(); node != nullptr; node = node->older) node->region = 0;
    }
    Profile profile;
    const std::size_t notes_said = take_profile(registry, profile);
    if (was_off(registry, profile)) return;
    if (cause != nullptr) {
      if (signal == SIGABRT && std::current_exception()) cause = "an uncaught exception";
      metadatum(profile.metadata, "ended_by").set(cause);
      mark_partial(profile, concatenate(cause, " ended the program"));
    }
    deliver(registry, profile, notes_said, is_crash(signal) ? &from_any_rank : &as_own);
  });
  // A launcher may kill the other ranks as soon as the first has died.
  const timespec for_other_ranks{0, 300'000'000};
  if (signal != 0 && !is_crash(signal) && registry.rank.count != 1U)
    nanosleep(&for_other_ranks, nullptr);
  alarm(0);
}

inline void on_fatal_signal(int signal, siginfo_t* info, void* context) noexcept {
  struct sigaction installed {};
  set_action(signal, nullptr, &installed);
  // A handler that perfscope could not hide from may pass the signal on to the one before it.
  if (installed.sa_sigaction != &on_fatal_signal && installed.sa_handler != SIG_DFL &&
      !is_crash(signal))
    return;
  rescue(signal, 0, name_of_fatal(signal));
  restore_default(signal);
  // The same signal arrives again once this handler has returned, so a core dump shows the same.
  if (installed.sa_sigaction != &on_fatal_signal) return static_cast<void>(raise(signal));
  sigfillset(&installed.sa_mask);
  pthread_sigmask(SIG_SETMASK, &installed.sa_mask, nullptr);
  sigdelset(&static_cast<ucontext_t*>(context)->uc_sigmask, signal);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), this_thread_id(), signal, info) != 0) raise(signal);
}

inline SingleWriter<bool> handles_signals;

/// Installs or removes the handler, where the program's own action is the default.
inline void see_to_signal(int signal) noexcept {
  struct sigaction action {};
  if (name_of_fatal(signal) == nullptr || set_action(signal, nullptr, &action) != 0) return;
  if (!handles_signals.load() && action.sa_sigaction == &on_fatal_signal) restore_default(signal);
  // The first process of a container ignores what it has no handler for.
  if (!handles_signals.load() || action.sa_handler != SIG_DFL ||
      (getpid() == 1 && !is_crash(signal)))
    return;
  action.sa_sigaction = &on_fatal_signal;
  action.sa_flags = SA_SIGINFO | (signal == SIGSEGV ? SA_ONSTACK : 0);
  sigfillset(&action.sa_mask);
  set_action(signal, &action, nullptr);
}

inline int hide_from_sigaction(int signal, const struct sigaction* action,
                               struct sigaction* old) noexcept {
  const int result = set_action(signal, action, old);
  if (result == 0 && old != nullptr && old->sa_sigaction == &on_fatal_signal) *old = {};
  if (result == 0 && action != nullptr) see_to_signal(signal);
  return result;
}

template <std::size_t Which>
sighandler_t hide_from_signal(int signal, sighandler_t handler) noexcept {
  const sighandler_t old =
      endings()[Which].real<sighandler_t(int, sighandler_t)>()(signal, handler);
  if (old != SIG_ERR) see_to_signal(signal);
  return reinterpret_cast<void*>(old) == reinterpret_cast<void*>(&on_fatal_signal) ? SIG_DFL : old;
}

/// `_exit(0)` is how a forked child ends well.
template <std::size_t Which>
void rescue_and_exit(int status) noexcept {
  const bool is_whole = status == 0 && getpid() != module_registry.load()->origin.pid;
  rescue(0, status, is_whole ? nullptr : endings()[Which].name);
  endings()[Which].real<void(int)>()(status);
  __builtin_unreachable();
}

inline void rescue_at_quick_exit() noexcept { rescue(0, EXIT_FAILURE, "quick_exit"); }

/// Not in a forked child, where another thread may have held the loader's lock.
inline void redirect_endings() noexcept {
  if (getpid() != module_registry.load()->origin.pid) return;
  Redirects(allocators()).find_originals();
  Redirects(endings()).find_originals();
  Redirects(endings()).apply();
}

inline void see_to_rescue(bool is_wanted) noexcept {
  if (!handles_signals.compare_exchange(!is_wanted, is_wanted)) return;
  if (is_wanted) redirect_endings();
  for (const FatalSignal& each : fatal_signals) see_to_signal(each.number);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
