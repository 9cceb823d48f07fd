// Shares the sampling signal with the program, which must not notice.
//
// The program's action for it is kept here, and gets the signals that are not samples. Its wish to
// block the signal is only noted, until such a signal arrives.

#ifndef PERFSCOPE_PLUGINS_STACKS_SIGNAL_HPP
#define PERFSCOPE_PLUGINS_STACKS_SIGNAL_HPP

#include <unistd.h>

#include <csignal>
#include <perfscope/detail/os/guards.hpp>

#include "sampler.hpp"

namespace perfscope::stacks {

using SetAction = int(int, const struct sigaction*, struct sigaction*);
using SetMask = int(int, const sigset_t*, sigset_t*);

inline plugin::Next<SetAction> next_sigaction("sigaction");
inline plugin::Next<SetMask> next_sigmask("pthread_sigmask");

inline struct sigaction programs_action {};
inline pid_t sampled_process = 0;

/// A child of vfork shares this memory, but not the signals.
inline bool is_sampled_process() noexcept {
  return sampled_process != 0 && getpid() == sampled_process;
}

inline void pass_on(siginfo_t* info, ucontext_t& context) {
  if (Sampler* const own = Sampler::own; own != nullptr && own->blocks_signal) {
    // It must stay pending, or go to another thread. Samples would be mistaken for it.
    own->alarm.stop();
    sigaddset(&context.uc_sigmask, sample_signal);
    info->si_code == SI_TKILL ? raise(sample_signal) : kill(getpid(), sample_signal);
    return;
  }
  struct sigaction action = programs_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if ((static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0) programs_action = {};
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&context.uc_sigmask, signal) == 1) sigaddset(&action.sa_mask, signal);
  }
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, sample_signal);
  next_sigmask(SIG_SETMASK, &action.sa_mask, nullptr);
  (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(sample_signal, info, &context)
                                      : action.sa_handler(sample_signal);
}

inline void on_signal(int, siginfo_t* info, void* context) {
  Sampler* const own = Sampler::own;
  if (own == nullptr ? info->si_code == POLL_IN : own->alarm.has_sent(*info)) {
    if (own == nullptr) return;
    const KeepErrno keep_errno;
    own->is_sampling = true;
    own->sample(*static_cast<ucontext_t*>(context));
    own->is_sampling = false;
  } else {
    pass_on(info, *static_cast<ucontext_t*>(context));
  }
}

/// Samples never interrupt a system call, so whether those restart is the program's choice.
inline void install_handler() noexcept {
  const bool is_handled =
      programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
  struct sigaction action {};
  action.sa_sigaction = &on_signal;
  action.sa_flags =
      SA_SIGINFO | SA_ONSTACK | (is_handled ? programs_action.sa_flags & SA_RESTART : SA_RESTART);
  sigfillset(&action.sa_mask);
  next_sigaction(sample_signal, &action, nullptr);
}

inline void take_signal() noexcept {
  next_sigaction(sample_signal, nullptr, &programs_action);
  sampled_process = getpid();
  install_handler();
}

/// For a thread that starts with the signal blocked.
inline void unblock_signal(Sampler& own) noexcept {
  sigset_t one;
  sigset_t before;
  sigemptyset(&one);
  sigaddset(&one, sample_signal);
  next_sigmask(SIG_BLOCK, nullptr, &before);
  own.blocks_signal = own.blocks_signal || sigismember(&before, sample_signal) == 1;
  next_sigmask(SIG_UNBLOCK, &one, nullptr);
}

inline int set_programs_action(int signal, const struct sigaction* action,
                               struct sigaction* old) noexcept {
  if (signal != sample_signal || sampled_process == 0) return next_sigaction(signal, action, old);
  const struct sigaction before = programs_action;
  if (action != nullptr && is_sampled_process()) {
    programs_action = *action;
    install_handler();
  }
  if (old != nullptr) *old = before;
  return 0;
}

inline int set_programs_mask(int how, const sigset_t* set, sigset_t* old) noexcept {
  Sampler* const own = Sampler::own;
  if (own == nullptr || own->is_sampling) return next_sigmask(how, set, old);
  const bool blocked = own->blocks_signal;
  const bool is_named = set != nullptr && sigismember(set, sample_signal) == 1;
  const bool blocks = set == nullptr || (how != SIG_SETMASK && !is_named)
                          ? blocked
                          : is_named && how != SIG_UNBLOCK;
  sigset_t wanted;
  if (is_named && blocks && own->alarm.is_set()) {
    wanted = *set;
    sigdelset(&wanted, sample_signal);
    set = &wanted;
  }
  const bool changes = blocks != blocked && is_sampled_process();
  if (changes) own->blocks_signal = blocks;
  const int error = next_sigmask(how, set, old);
  if (error != 0) own->blocks_signal = blocked;
  if (error == 0 && old != nullptr && blocked) sigaddset(old, sample_signal);
  if (error == 0 && changes && !blocks && !own->alarm.is_set()) own->begin();
  return error;
}

}  // namespace perfscope::stacks

#endif
