// Small POSIX wrappers that leave no trace in the host program.

#ifndef PERFSCOPE_DETAIL_OS_GUARDS_HPP
#define PERFSCOPE_DETAIL_OS_GUARDS_HPP

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <perfscope/detail/base/macros.hpp>

PERFSCOPE_BEGIN_PRIVATE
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
bool run_guarded(Work work) noexcept {
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  const bool finished = without_throwing(work);
  pthread_setcancelstate(cancel_state, &cancel_state);
  return finished;
}

#ifdef PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP
inline constexpr pthread_mutex_t unlocked_mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
#else
inline constexpr pthread_mutex_t unlocked_mutex = PTHREAD_MUTEX_INITIALIZER;
#endif

/// A thread that a signal has stopped with the mutex held goes on without it. <mutex> alone would
/// take longer to compile than the recorder.
class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) noexcept
      : mutex_(mutex), is_held_(pthread_mutex_lock(&mutex) == 0) {}
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    if (is_held_) pthread_mutex_unlock(&mutex_);
  }

 private:
  pthread_mutex_t& mutex_;
  bool is_held_;
};

/// While one exists, signals wait.
class SignalsHeld {
 public:
  enum Which : std::uint8_t { all, of_failed_writes };

  explicit SignalsHeld(Which which) noexcept {
    sigset_t held;
    (which == all ? sigfillset : sigemptyset)(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Starts a thread that receives none of the program's signals.
PERFSCOPE_OUT_OF_LINE inline bool start_thread(pthread_t& thread, void* (*run)(void*),
                                               void* argument) noexcept {
  const KeepErrno keep_errno;
  const SignalsHeld held(SignalsHeld::all);
  return pthread_create(&thread, nullptr, run, argument) == 0;
}

}  // namespace detail
PERFSCOPE_END_PRIVATE

#endif
