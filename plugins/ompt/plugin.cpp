// An OMPT tool: each parallel construct becomes a region, and scopes in teams and tasks get their
// exact parents.
#include <omp-tools.h>

#include <cstdint>
#include <perfscope.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/openmp_parent.hpp>

#include "common/interpose.hpp"
#include "common/team.hpp"

namespace perfscope::ompt {
namespace {

using namespace plugin;

Teams* teams = nullptr;
const void* runtime_module = nullptr;

/// The runtime forks a team with no address inside each of a league's, and one of helpers from a
/// thread of its own.
bool is_runtimes_own(const void* address) noexcept {
  return address == nullptr || (thread_cache.thread == nullptr && this_thread_id() != getpid() &&
                                module_of(address) == runtime_module);
}

void begin_parallel(ompt_data_t*, const ompt_frame_t*, ompt_data_t* parallel, unsigned requested,
                    int flags, const void* address) {
  const auto has = [flags](unsigned flag) { return (static_cast<unsigned>(flags) & flag) != 0; };
  const auto name = [&]() -> std::string {
    // A construct that ends the one around it returns straight into the runtime.
    if (module_of(address) == runtime_module)
      return has(ompt_parallel_league) ? "(teams)" : "(nested)";
    // gcc gives its calls of the runtime the line of whatever came before.
    return name_of_code(static_cast<const char*>(address) - 1, !has(ompt_parallel_invoker_program));
  };
  const bool is_followed = has(ompt_parallel_league) || !is_runtimes_own(address);
  parallel->ptr = is_followed ? teams->fork(address, requested, name) : nullptr;
}

void end_parallel(ompt_data_t* parallel, ompt_data_t*, int, const void*) {
  if (parallel->ptr != nullptr) teams->join(*static_cast<Fork*>(parallel->ptr));
}

/// Its end is not used: a worker hears of that only at the next fork.
void implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t*,
                   unsigned size, unsigned number, int) {
  if (endpoint == ompt_scope_begin && parallel != nullptr)
    teams->enter(static_cast<Fork*>(parallel->ptr), size, number);
}

/// With no fork it is late, or of a team that is not followed.
void wait(ompt_sync_region_t, ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t*,
          const void*) {
  if (parallel != nullptr && parallel->ptr != nullptr)
    teams->set_waiting(endpoint == ompt_scope_begin);
}

void ask_for_lock(ompt_mutex_t, unsigned, unsigned, ompt_wait_id_t, const void*) {
  Thread* const thread = Teams::known_thread();
  if (TeamThread* const state = teams->state_of(thread))
    state->asked_for_lock = Teams::now(*thread);
}

/// Only now is it known that it was a wait: nothing follows an attempt that fails.
void get_lock(ompt_mutex_t, ompt_wait_id_t, const void*) {
  if (const TeamThread* const state = teams->state_of(Teams::known_thread()))
    teams->set_waiting(teams->set_waiting(true, state->asked_for_lock));
}

void create_task(ompt_data_t*, const ompt_frame_t*, ompt_data_t* task, int flags, int,
                 const void*) {
  // A wait for dependences is told as a task that is made, and complete when the wait ends.
  if ((static_cast<unsigned>(flags) & ompt_task_taskwait) != 0) teams->set_waiting(true);
  task->ptr =
      (static_cast<unsigned>(flags) & ompt_task_explicit) != 0 && recording_thread() != nullptr
          ? innermost_node()
          : nullptr;
}

/// A thread that runs a task inside a barrier is not waiting.
void switch_task(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  if (status == ompt_taskwait_complete) return static_cast<void>(teams->set_waiting(false));
  Thread* const thread = next != nullptr ? Teams::known_thread() : nullptr;
  TeamThread* const state = thread != nullptr ? teams->state_of(thread) : nullptr;
  if (state == nullptr) return;
  if (const Suspended& last = *state->suspended; last.task == next) {
    adopt(*thread, last.adoption);
    teams->set_waiting(last.was_waiting);
    state->suspended = last.outer;
  } else if (Suspended* const frame =
                 next->ptr != nullptr ? push(state->suspended, thread->arena) : nullptr) {
    frame->task = prior;
    frame->adoption = thread->adoption;
    frame->was_waiting = teams->set_waiting(false);
    adopt(*thread, {thread->current.owner_read(), static_cast<Node*>(next->ptr)});
  }
}

int initialize(ompt_function_lookup_t look_up, int, ompt_data_t*) {
  teams = report_in_full() != nullptr ? find_extension<Teams>() : nullptr;
  runtime_module = module_of(reinterpret_cast<const void*>(look_up));
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(look_up("ompt_set_callback"));
  if (teams == nullptr || set_callback == nullptr) return 0;
  const auto on = [set_callback](ompt_callbacks_t event, auto* callback) {
    set_callback(event, reinterpret_cast<ompt_callback_t>(callback));
  };
  on(ompt_callback_parallel_begin, &begin_parallel);
  on(ompt_callback_parallel_end, &end_parallel);
  on(ompt_callback_implicit_task, &implicit_task);
  on(ompt_callback_sync_region_wait, &wait);
  on(ompt_callback_mutex_acquire, &ask_for_lock);
  on(ompt_callback_mutex_acquired, &get_lock);
  on(ompt_callback_task_create, &create_task);
  on(ompt_callback_task_schedule, &switch_task);
  return 1;
}

}  // namespace
}  // namespace perfscope::ompt

PERFSCOPE_EXPORT ompt_start_tool_result_t* ompt_start_tool(unsigned, const char*) {
  static ompt_start_tool_result_t tool{&perfscope::ompt::initialize, [](ompt_data_t*) {}, {}};
  return &tool;
}
