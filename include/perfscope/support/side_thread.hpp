#ifndef PERFSCOPE_SUPPORT_SIDE_THREAD_HPP
#define PERFSCOPE_SUPPORT_SIDE_THREAD_HPP

#include <pthread.h>

#include <csignal>
#include <perfscope/support/macros.hpp>
#include <perfscope/support/system.hpp>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Starts a thread that receives none of the program's signals.
PERFSCOPE_COLD bool start_thread(pthread_t& thread, void* (*run)(void*), void* argument) noexcept {
  const KeepErrno keep_errno;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&thread, nullptr, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

/// Runs `work` on such a thread, if one can be started, and waits for it.
template <class Work>
void on_side_thread(Work work) noexcept {
  pthread_t thread{};
  const auto run = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  if (start_thread(thread, run, &work)) pthread_join(thread, nullptr);
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
