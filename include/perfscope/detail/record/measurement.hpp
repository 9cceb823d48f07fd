// The start and end of a call of `measure`, and the threads that it starts.
//
// Linux does not tell which thread started another, but a new thread inherits its starter's timer
// slack. A measurement therefore marks its thread by lengthening that by a microsecond or two.

#ifndef PERFSCOPE_DETAIL_RECORD_MEASUREMENT_HPP
#define PERFSCOPE_DETAIL_RECORD_MEASUREMENT_HPP

#include <sys/syscall.h>
#include <unistd.h>

#include <perfscope/detail/record/openmp_parent.hpp>
#include <perfscope/detail/record/reset.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline long timer_slack() noexcept {
  return syscall(SYS_prctl, 30 /* PR_GET_TIMERSLACK */, 0L, 0L, 0L, 0L);
}

inline void set_timer_slack(long nanoseconds) noexcept {
  syscall(SYS_prctl, 29 /* PR_SET_TIMERSLACK */, nanoseconds, 0L, 0L, 0L);
}

/// Resets only what is under the measurement `top`. The caller must be the thread that owns `top`.
/// Returns what `end_run` needs.
inline long start_run(Thread& caller, Node& top) noexcept {
  Registry& registry = *caller.registry;
  const Lock lock(registry.mutex);
  for (const Thread& thread : registry.threads()) {
    for (const Node* node = thread.newest.load(); node != nullptr; node = node->older) {
      if (measurement_of(*node) == &top) clear_annex(*node);
    }
  }
  restart(top.calls, 0, *caller.kept_logs);
  top.annex.load()->run.add(1);
  constexpr long marks = 1024;
  const auto number = static_cast<long>(registry.measurements.add(1) % marks);
  registry.alert_threads();
  const KeepErrno keep_errno;
  const long slack = timer_slack();
  if (slack <= 0)
    return 0;  // As on a real-time thread. The threads that it starts are unattributed.
  const long mark = (slack / marks + 1) * marks + number;
  top.annex.load()->thread_mark.store(mark);
  set_timer_slack(mark);
  return slack;
}

inline void end_run(Registry& registry, Node& top, long slack) noexcept {
  if (timer_slack() == top.annex.load()->thread_mark.load()) set_timer_slack(slack);
  top.annex.load()->thread_mark.store(0);
  registry.alert_threads();
}

/// Puts the thread's outermost scopes under the measurement that started it, while that is open.
inline void follow_measurement(Thread& thread) noexcept {
  Node* top = nullptr;
  for (const Thread& other : thread.registry->threads()) {
    for (Node* node = other.current.load(); node != nullptr; node = node->outer) {
      if (node->is_measurement() && node->annex.load()->thread_mark.load() == thread.inherited_mark)
        top = node;
    }
  }
  adopt(thread, top != nullptr ? Adoption{&thread.root, top} : Adoption{});
  if (top == nullptr) thread.inherited_mark = 0;
  // The hot path looks for an adoption only on a thread that can tell its OpenMP level.
  if (top != nullptr && thread.openmp_level == nullptr) thread.openmp_level = [] { return 0; };
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
