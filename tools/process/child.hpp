// Running other programs.
#ifndef PERFSCOPE_TOOLS_PROCESS_CHILD_HPP
#define PERFSCOPE_TOOLS_PROCESS_CHILD_HPP

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "command.hpp"
#include "support/error.hpp"

namespace perfscope::tool {

/// For this process and those it starts. Safe, as the command has only one thread.
inline void set_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

inline std::vector<char*> argument_vector(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] inline void cannot_run(const Words& words, int error) {
  fail("Cannot run {}: {}.", detail::quoted(words.front()), system_message(error));
}

/// Becomes the program, so that its exit status and signals need no passing on.
[[noreturn]] inline void become(Words words) {
  execvp(words.front().c_str(), argument_vector(words).data());
  cannot_run(words, errno);
}

/// An idle process that dies of a signal that is sent to the whole job, as batch systems send them.
/// Such a signal has reached the program already, and must not reach it twice.
class Bystander {
 public:
  Bystander() : pid_(fork()) {
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    unsetenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe): the plugins are for the program.
    execlp("sleep", "sleep", "2000000000", nullptr);  // So that `pkill perfscope` passes it over.
    for (;;) pause();
  }
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander() {
    if (pid_ > 0 && kill(pid_, SIGKILL) == 0) waitpid(pid_, nullptr, 0);
  }

  /// Waits a little, since the job's processes get their signals one after another.
  bool dies_of(int signal) {
    int status = 0;
    for (int tries = 0; pid_ > 0 && tries < 50; ++tries) {
      if (waitpid(pid_, &status, WNOHANG) != 0) pid_ = -1;
      if (pid_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return WIFSIGNALED(status) && WTERMSIG(status) == signal;
  }

 private:
  pid_t pid_;
};

/// Runs programs one at a time. While it lives, signals that would end this process go to the
/// program instead. Its destructor then lets them act, so declare it before what needs cleaning up.
class Supervisor {
 public:
  Supervisor() {
    sigemptyset(&watched_);
    for (const int signal :
         {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGPWR, SIGURG}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&watched_, signal);  // As under nohup.
    }
    on_child_ =
        std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the exit status would be lost.
    sigaddset(&watched_, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &watched_, &mask_);
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() {
    bystander_.reset();
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    if (fatal_signal_ == 0) return;
    std::signal(fatal_signal_, SIG_DFL);
    std::raise(fatal_signal_);
  }

  /// Returns the wait status. With a `log`, the program reads nothing and writes only there.
  int run(Words words, const std::string& log = {}) {
    const std::vector<char*> arguments = argument_vector(words);
    bystander_.emplace();
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0) cannot_run(words, errno);
    const pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
      if (!log.empty()) {
        // NOLINTBEGIN(clang-analyzer-unix.StdCLibraryFunctions): dup2 refuses a failed open.
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), STDOUT_FILENO);
        // NOLINTEND(clang-analyzer-unix.StdCLibraryFunctions)
        dup2(STDOUT_FILENO, STDERR_FILENO);
      }
      std::signal(SIGCHLD, on_child_);
      pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
      execvp(arguments.front(), arguments.data());
      _exit(::write(failure[1], &errno, sizeof errno) > 0 ? 127 : 126);
    }
    int error = child < 0 ? errno : 0;
    close(failure[1]);
    const bool has_failed = read(failure[0], &error, sizeof error) > 0 || child < 0;
    close(failure[0]);
    if (has_failed) cannot_run(words, error);
    return wait_for(child);
  }

  /// Called every so often while a program runs, if set.
  std::function<void()> meanwhile;
  std::chrono::nanoseconds period = std::chrono::seconds(4);

  /// Has the user asked to stop?
  [[nodiscard]] bool is_stopping() const { return stop_signal_ != 0; }

  /// Ends as the program did: returns its exit status, or dies of its signal in the destructor.
  /// If it exited with 0 when asked to stop, and more `was_to_go_on`, this process dies of the
  /// signal that asked.
  int end_like(int status, bool was_to_go_on = true) {
    fatal_signal_ = WIFSIGNALED(status)                        ? WTERMSIG(status)
                    : WEXITSTATUS(status) == 0 && was_to_go_on ? stop_signal_
                                                               : 0;
    const rlimit no_core{};  // This process's core dump would overwrite the program's.
    if (fatal_signal_ != 0) setrlimit(RLIMIT_CORE, &no_core);
    return fatal_signal_ != 0 ? 128 + fatal_signal_ : WEXITSTATUS(status);
  }

 private:
  int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      const timespec longest{period.count() / 1'000'000'000, period.count() % 1'000'000'000};
      const int signal = sigtimedwait(&watched_, nullptr, &longest);
      if (signal < 0 && meanwhile) meanwhile();
      if (signal < 0 || signal == SIGCHLD) continue;
      if (signal != SIGUSR1 && signal != SIGUSR2 && signal != SIGURG) stop_signal_ = signal;
      if (!bystander_->dies_of(signal) || getpgid(child) != getpgrp()) kill(child, signal);
      bystander_.emplace();
    }
    return status;
  }

  std::optional<Bystander> bystander_;
  sigset_t watched_{};
  sigset_t mask_{};
  void (*on_child_)(int) = SIG_DFL;
  int stop_signal_ = 0;
  int fatal_signal_ = 0;
};

/// From the status that `waitpid` gave.
inline std::string ending_of(int status) {
  return WIFSIGNALED(status) ? fmt::format("died of signal {}", WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace perfscope::tool

#endif
