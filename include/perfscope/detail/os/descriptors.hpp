// Reading and writing file descriptors, without the signals that a failed write can raise.

#ifndef PERFSCOPE_DETAIL_OS_DESCRIPTORS_HPP
#define PERFSCOPE_DETAIL_OS_DESCRIPTORS_HPP

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <perfscope/detail/text/builder.hpp>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// The beginning of a file under /proc or /sys; empty if it cannot be read.
class FileStart {
 public:
  explicit FileStart(const char* path) noexcept {
    const int file = ::open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const ssize_t size = ::read(file, bytes_, sizeof bytes_);
    size_ = size > 0 ? static_cast<std::size_t>(size) : 0;
    ::close(file);
  }

  [[nodiscard]] std::string_view text() const noexcept { return {bytes_, size_}; }

 private:
  char bytes_[1024]{};
  std::size_t size_ = 0;
};

/// While one exists, the signals of a failed write wait.
class WriteSignalsHeld {
 public:
  WriteSignalsHeld() noexcept {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &mask_);
  }
  WriteSignalsHeld(const WriteSignalsHeld&) = delete;
  WriteSignalsHeld& operator=(const WriteSignalsHeld&) = delete;
  ~WriteSignalsHeld() { pthread_sigmask(SIG_SETMASK, &mask_, nullptr); }

 private:
  sigset_t mask_{};
};

/// Returns 0 or an errno value.
inline int write_all(int descriptor, std::string_view bytes) noexcept {
  const WriteSignalsHeld held;
  sigset_t pending_before;
  sigpending(&pending_before);

  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      error = errno;
    }
  }

  // Swallow our own signal, and only ours.
  sigset_t pending;
  sigpending(&pending);
  int signal = error == EPIPE ? SIGPIPE : SIGXFSZ;
  if ((error == EPIPE || error == EFBIG) && sigismember(&pending, signal) == 1 &&
      sigismember(&pending_before, signal) == 0) {
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal);
    sigwait(&raised, &signal);
  }
  return error;
}

/// Text on its way to a descriptor, so that a large profile is never in memory whole.
class Stream : public Text {
 public:
  explicit Stream(int descriptor) noexcept : descriptor_(descriptor) {}

  /// Passes on what has gathered, if that is much.
  void checkpoint() noexcept {
    if (view().size() >= std::size_t{1} << 18U) finish();
  }

  /// Returns 0, or the errno value of the first write that failed.
  int finish() noexcept {
    if (error_ == 0) error_ = write_all(descriptor_, view());
    clear();
    return error_;
  }

 private:
  int descriptor_;
  int error_ = 0;
};

/// If stderr is closed, the program's next file would take its number, and get the report.
inline void occupy_closed_stderr() noexcept {
  if (fcntl(STDERR_FILENO, F_GETFD) >= 0) return;
  const int null = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (null < 0 || null == STDERR_FILENO) return;
  fcntl(null, F_DUPFD_CLOEXEC, STDERR_FILENO);
  ::close(null);
}

/// One line on stderr, in one write so that ranks and threads do not interleave.
inline void log_line(std::string_view message) {
  write_all(STDERR_FILENO, concatenate("perfscope: ", message, '\n'));
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
