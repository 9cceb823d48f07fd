// Samples the call stacks of all threads. It defines the few functions that it must know of.

#include <pthread.h>
#include <threads.h>

#include <cstdlib>
#include <perfscope/detail/process/rescue.hpp>

#include "common/private_library.hpp"
#include "extension.hpp"
#include "signal.hpp"

namespace perfscope::stacks {
namespace {

plugin::Next<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> next_pthread_create(
    "pthread_create");
plugin::Next<int(thrd_t*, thrd_start_t, void*)> next_thrd_create("thrd_create");
plugin::Next<int(void*)> next_dlclose("dlclose");

pthread_key_t thread_key;
const char* problem = nullptr;

void begin_thread(Sampler& sampler) noexcept {
  Sampler::own = &sampler;
  pthread_setspecific(thread_key, &sampler);
  sampler.begin();
  unblock_signal(sampler);
}

void end_thread(void* sampler) noexcept {
  static_cast<Sampler*>(sampler)->alarm.stop();
  Sampler::own = nullptr;
  static_cast<Sampler*>(sampler)->end();
}

/// Another library's initialiser may start threads before this plugin's has run.
bool start_sampling() noexcept {
  static const bool has_started = [] {
    const KeepErrno keep_errno;
    if (is_disabled_by_environment()) return false;
    if (dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr) {
      problem = "ThreadSanitizer holds signals back";
    } else if (!libunwind.load()) {
      problem = PERFSCOPE_LIBUNWIND " cannot be loaded";
    } else if ((table = Table::create()) == nullptr ||
               pthread_key_create(&thread_key, &end_thread) != 0) {
      problem = "memory ran out";
    }
    dlerror();  // NOLINT(concurrency-mt-unsafe): or the program would get it.
    if (problem != nullptr) return false;
    sampling.allocator = dlsym(RTLD_DEFAULT, "calloc");
    sampling.c_library = dlsym(RTLD_NEXT, "getpid");
    next_sigmask.get();
    take_signal();
    pthread_atfork(nullptr, nullptr, [] { sampled_process = getpid(); });
    return true;
  }();
  return has_started;
}

/// It ends in a jump, and so is on no stack.
void* run_thread(void* own) {
  Sampler& sampler = *static_cast<Sampler*>(own);
  begin_thread(sampler);
  return sampler.run(sampler.argument);
}

/// `create(run, argument)` returns 0 if it has started the thread.
template <class Create>
int create_thread(void* (*run)(void*), void* argument, Create create) {
  Sampler* const sampler = start_sampling() ? Sampler::take() : nullptr;
  if (sampler == nullptr) return create(run, argument);
  sampler->run = run;
  sampler->argument = argument;
  sampler->blocks_signal = Sampler::own != nullptr && Sampler::own->blocks_signal;
  const int error = create(&run_thread, sampler);
  if (error != 0) sampler->abandon();
  return error;
}

/// The rescue redirects these calls in the modules that are loaded now. Through this plugin it gets
/// those of later modules too.
int set_action_as_program(int signal, const struct sigaction* action,
                          struct sigaction* old) noexcept {
  endings()[0].original = reinterpret_cast<void*>(&set_programs_action);
  return hide_from_sigaction(signal, action, old);
}

sighandler_t set_handler(int signal, sighandler_t handler, unsigned flags) noexcept {
  struct sigaction action {};
  struct sigaction old {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  if (handler == SIG_ERR) errno = EINVAL;
  return handler != SIG_ERR && set_action_as_program(signal, &action, &old) == 0 ? old.sa_handler
                                                                                 : SIG_ERR;
}

void initialise() noexcept {
  plugin::Standby* const standby = plugin::Standby::join();
  Sampler* const sampler = standby != nullptr && start_sampling() ? Sampler::take() : nullptr;
  if (sampler != nullptr) {
    begin_thread(*sampler);
    sampler->thread.store(module_registry.load()->calling_thread());
    sampler->set_alarm();  // The system's first perf event takes milliseconds, which no region
                           // should get.
    standby->main_thread.is_sampled.store(true);
    if (find_extension<StacksExtension>() != nullptr) sampling.standby.store(standby);
  } else if (problem != nullptr) {
    run_guarded([] { log_line(concatenate("Stacks are not sampled: ", problem, '.')); });
  }
  plugin::share_programs_allocator();
}

[[maybe_unused]] const bool is_initialised = (initialise(), true);

}  // namespace
}  // namespace perfscope::stacks

using namespace perfscope::stacks;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

PERFSCOPE_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                    void* (*run)(void*), void* argument) noexcept {
  return create_thread(run, argument, [&](void* (*own_run)(void*), void* own) {
    return next_pthread_create(thread, attributes, own_run, own);
  });
}

/// The result passes through in its register, as it does in the C library.
PERFSCOPE_EXPORT int thrd_create(thrd_t* thread, thrd_start_t run, void* argument) {
  using Any = void (*)();
  return create_thread(reinterpret_cast<void* (*)(void*)>(reinterpret_cast<Any>(run)), argument,
                       [&](void* (*own_run)(void*), void* own) {
                         return next_thrd_create(
                             thread, reinterpret_cast<thrd_start_t>(reinterpret_cast<Any>(own_run)),
                             own);
                       });
}

PERFSCOPE_EXPORT int dlclose(void* library) noexcept {
  modules.unload_begins();
  const int result = next_dlclose(library);
  modules.unload_ends();
  return result;
}

PERFSCOPE_EXPORT int sigaction(int signal, const struct sigaction* action,
                               struct sigaction* old) noexcept {
  return set_action_as_program(signal, action, old);
}

PERFSCOPE_EXPORT sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, SA_RESTART);
}

PERFSCOPE_EXPORT sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return set_handler(signal, handler, SA_RESETHAND | SA_NODEFER);
}

PERFSCOPE_EXPORT int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return set_programs_mask(how, set, old);
}

PERFSCOPE_EXPORT int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  const int error = set_programs_mask(how, set, old);
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
