// Small POSIX wrappers that leave no trace in the host program.
#ifndef PERFSCOPE_SUPPORT_SYSTEM_HPP
#define PERFSCOPE_SUPPORT_SYSTEM_HPP

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <exception>
#include <perfscope/support/macros.hpp>
#include <string_view>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

class KeepErrno {
 public:
  KeepErrno() noexcept = default;
  KeepErrno(const KeepErrno&) = delete;
  KeepErrno& operator=(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

/// False if memory ran out.
template <class Work>
bool without_throwing(Work&& work) noexcept {
  const KeepErrno keep_errno;
#ifdef __cpp_exceptions
  try {
    work();
  } catch (const std::exception&) {
    return false;
  }
#else
  work();
#endif
  return true;
}

/// Runs cold code on the program's behalf: errno is kept, the thread cannot be cancelled halfway,
/// and running out of memory gives false.
template <class Work>
bool shielded(Work work) noexcept {
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  const bool finished = without_throwing(work);
  pthread_setcancelstate(cancel_state, &cancel_state);
  return finished;
}

/// <mutex> alone would take longer to compile than the recorder.
class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) noexcept : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

/// The beginning of a file under /proc or /sys; empty if it cannot be read.
class FileStart {
 public:
  PERFSCOPE_COLD explicit FileStart(const char* path) noexcept {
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

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
