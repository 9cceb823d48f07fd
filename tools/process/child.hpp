// Running other programs.
#ifndef PERFSCOPE_TOOLS_PROCESS_CHILD_HPP
#define PERFSCOPE_TOOLS_PROCESS_CHILD_HPP

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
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

/// Runs programs one at a time. While it lives, signals that would end this process go to the
/// program instead. Its destructor then lets them act, so declare it before what needs cleaning up.
class Supervisor {
 public:
  Supervisor() {
    sigemptyset(&watched_);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&watched_, signal);  // As under nohup.
    }
    std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the exit status would be lost.
    sigaddset(&watched_, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &watched_, &mask_);
  }
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor() {
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    if (fatal_signal_ != 0) std::raise(fatal_signal_);
  }

  /// Returns the wait status. With a `log`, the program reads nothing and writes only there.
  int run(const Words& words, const std::string& log = {}) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (!log.empty()) {
      posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
      posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(),
                                       O_WRONLY | O_CREAT | O_TRUNC, 0666);
      posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask_);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const auto spawn = [&](Words command) {
      return posix_spawnp(&child, command.front().c_str(), &files, &attributes,
                          argument_vector(command).data(), environ);
    };
    int error = spawn(words);
    if (error == ENOEXEC) {  // A script with no #! line, which execvp would give to the shell.
      Words through_shell{"/bin/sh", "-c", R"(exec "$0" "$@")"};
      through_shell.insert(through_shell.end(), words.begin(), words.end());
      error = spawn(through_shell);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) cannot_run(words, error);
    return wait_for(child);
  }

  /// Has the user asked to stop?
  [[nodiscard]] bool is_stopping() const { return stop_signal_ != 0; }

  /// Ends as the program did: returns its exit status, or dies of its signal in the destructor.
  /// If it exited with 0 when asked to stop, this process dies of the signal that asked.
  int end_like(int status) {
    fatal_signal_ = WIFSIGNALED(status)        ? WTERMSIG(status)
                    : WEXITSTATUS(status) == 0 ? stop_signal_
                                               : 0;
    const rlimit no_core{};  // This process's core dump would overwrite the program's.
    if (fatal_signal_ != 0) setrlimit(RLIMIT_CORE, &no_core);
    return fatal_signal_ != 0 ? 128 + fatal_signal_ : WEXITSTATUS(status);
  }

 private:
  int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t info{};
      const int signal = sigwaitinfo(&watched_, &info);
      if (signal < 0 || signal == SIGCHLD) continue;
      if (signal != SIGUSR1 && signal != SIGUSR2) stop_signal_ = signal;
      // The terminal's Ctrl-C has reached the program already.
      if (info.si_code != SI_KERNEL || signal == SIGHUP) kill(child, signal);
    }
    return status;
  }

  sigset_t watched_{};
  sigset_t mask_{};
  int stop_signal_ = 0;
  int fatal_signal_ = 0;
};

}  // namespace perfscope::tool

#endif
