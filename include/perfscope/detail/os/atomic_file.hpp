// Writes a file whole or not at all.

#ifndef PERFSCOPE_DETAIL_OS_ATOMIC_FILE_HPP
#define PERFSCOPE_DETAIL_OS_ATOMIC_FILE_HPP

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <perfscope/detail/os/descriptors.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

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
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      // A link to /dev/stdout must not replace the job's log.
      struct stat log {};
      if (exists && target_ != target && fstat(stream, &log) == 0 && log.st_dev == old.st_dev &&
          log.st_ino == old.st_ino) {
        std::fflush(stdout);
        file_ = fcntl(stream, F_DUPFD_CLOEXEC, 0);
        return file_ < 0 ? errno : 0;
      }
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
