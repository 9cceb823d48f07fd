// Reading and writing files without disturbing the program.

#ifndef PERFSCOPE_DETAIL_OS_FILES_HPP
#define PERFSCOPE_DETAIL_OS_FILES_HPP

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// The beginning of a file under /proc or /sys; empty if it cannot be read.
class FileStart {
 public:
  explicit FileStart(const char* path) noexcept {
    const int file = ::open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    const ssize_t size = syscall(SYS_read, file, bytes_, sizeof bytes_);  // Not the program's I/O.
    size_ = size > 0 ? static_cast<std::size_t>(size) : 0;
    ::close(file);
  }

  [[nodiscard]] std::string_view text() const noexcept { return {bytes_, size_}; }

 private:
  char bytes_[1024]{};
  std::size_t size_ = 0;
};

/// Returns 0 or an errno value.
inline int write_all(int descriptor, std::string_view bytes) noexcept {
  const SignalsHeld held(SignalsHeld::of_failed_writes);
  sigset_t pending_before;
  sigpending(&pending_before);

  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = syscall(SYS_write, descriptor, bytes.data(), bytes.size());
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

inline std::string_view directory_of(std::string_view path) noexcept {
  return {path.data(), path.rfind('/') + 1};
}

/// Unlike realpath, it also follows a link to a file that does not exist yet.
inline std::string follow_links(std::string path) {
  constexpr int max_links = 40;
  char target[4096];
  for (int links = 0; links < max_links; ++links) {
    const ssize_t size = readlink(path.c_str(), target, sizeof target);
    if (size <= 0) break;
    const std::string_view next(target, static_cast<std::size_t>(size));
    path = concatenate(next.front() == '/' ? "" : directory_of(path), next);
  }
  return path;
}

/// The descriptor of stdout or stderr if that goes to `file`, and else 0.
inline int stream_to(const struct stat& file) noexcept {
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; ++stream) {
    struct stat log {};
    if (fstat(stream, &log) == 0 && log.st_dev == file.st_dev && log.st_ino == file.st_ino)
      return stream;
  }
  return 0;
}

/// Whether writing to `path` adds to what was written before, as with a pipe or the job's log.
inline bool is_stream(const char* path) noexcept {
  struct stat file {};
  return stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || stream_to(file) != 0);
}

/// A file beside the target, which takes the target's place on `commit` or else is removed.
class AtomicFile {
 public:
  AtomicFile() = default;
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile() {
    if (file_ >= 0) ::close(file_);
    if (!path_.empty()) unlink(path_.c_str());
  }

  /// Returns 0 or an errno value.
  int open(const std::string& target) {
    struct stat old {};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) return errno;
    target_ = follow_links(target);
    // A link to /dev/stdout must not replace the job's log.
    if (const int stream = exists && target_ != target ? stream_to(old) : 0) {
      file_ = fcntl(stream, F_DUPFD_CLOEXEC, 0);
      return file_ < 0 ? errno : 0;
    }
    if (exists && !S_ISREG(old.st_mode)) {
      // A pipe or a device cannot be replaced. A pipe that nobody reads fails instead of blocking.
      file_ = ::open(target.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
      return file_ < 0 ? errno : 0;
    }
    if (exists && access(target.c_str(), W_OK) != 0) return errno;

    for (int attempt = 0; file_ < 0; ++attempt) {
      std::string path =
          concatenate(directory_of(target_), ".perfscope.", getpid(), '.', attempt, ".tmp");
      file_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (file_ < 0 && errno != EEXIST) return errno;
      if (file_ >= 0) path_.swap(path);
    }
    if (exists) fchmod(file_, old.st_mode & 0777U);
    return 0;
  }

  [[nodiscard]] int descriptor() const noexcept { return file_; }

  /// Returns 0 or an errno value.
  int commit() noexcept {
    const int closed = ::close(file_);
    file_ = -1;
    if (closed != 0) return errno;
    if (!path_.empty() && std::rename(path_.c_str(), target_.c_str()) != 0) return errno;
    path_.clear();
    return 0;
  }

 private:
  std::string target_;
  std::string path_;
  int file_ = -1;
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
