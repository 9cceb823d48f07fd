// An OMPT tool: each parallel construct becomes a region, and scopes in teams and tasks get their
// exact parents.
#include <omp-tools.h>

#include <cstdint>
#include <perfscope.hpp>
#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/openmp_parent.hpp>

#include "common/reporting.hpp"
#include "team.hpp"

namespace perfscope::ompt {
namespace {

/// What a thread did before it switched to an explicit task.
struct Suspended {
  const ompt_data_t* task = nullptr;
  Adoption adoption;
  bool was_waiting = false;
  Suspended* outer = nullptr;
  Suspended* inner = nullptr;
};

/// It hangs on the Thread and not in thread-local storage, so that later threads reuse it. Both
/// stacks start at a frame that stands for nothing, and keep the frames that they have had.
struct ThreadState : Attachment {
  Member* member = nullptr;
  Tick asked_for_lock = 0;
  Fork no_fork;
  Fork* fork = &no_fork;
  Suspended no_task;
  Suspended* suspended = &no_task;
};

Teams* teams = nullptr;
const void* runtime_module = nullptr;

/// Null for a thread that has not been in a team that is followed.
Thread* known_thread() noexcept { return thread_cache.thread != nullptr ? this_thread() : nullptr; }

ThreadState* state_of(Thread* thread) noexcept {
  if (thread == nullptr) return nullptr;
  auto* const known = find_attachment<ThreadState>(thread->root, *teams);
  return known != nullptr
             ? known
             : add_attachment<ThreadState>(*thread, thread->root, *teams, [](ThreadState&) {});
}

/// Null when out of memory.
template <class Frame>
Frame* push(Frame*& top, Arena& arena) noexcept {
  if (top->inner == nullptr && (top->inner = create<Frame>(arena)) != nullptr)
    top->inner->outer = top;
  return top->inner != nullptr ? top = top->inner : nullptr;
}

/// Without the probe, which is for the begins and ends of nodes.
Tick now(const Thread& thread) noexcept { return thread.registry->timebase.now(); }

/// The runtime forks a team with no address inside each of a league's, and one of helpers from a
/// thread of its own.
bool is_runtimes_own(const void* address) noexcept {
  return address == nullptr || (thread_cache.thread == nullptr && this_thread_id() != getpid() &&
                                module_of(address) == runtime_module);
}

Node* find_construct(Thread& thread, const void* address, unsigned flags) noexcept {
  const ConstantName name{
      {"", 0, mix(reinterpret_cast<std::uintptr_t>(address), 0), Kind::parallel}};
  Node* const node = find_child(thread, name);
  if (node == nullptr || !is_undescribed(*node)) return node;
  const Tick start = now(thread);
  run_guarded([&] {
    // A construct that ends the one around it returns straight into the runtime.
    const char* const unnamed = (flags & ompt_parallel_league) != 0 ? "(teams)" : "(nested)";
    // gcc gives its calls of the runtime the line of whatever came before.
    const bool trusts_lines = (flags & ompt_parallel_invoker_program) == 0;
    const char* const call = static_cast<const char*>(address) - 1;
    set_alias(
        thread, *node,
        module_of(address) == runtime_module ? unnamed : plugin::name_of_code(call, trusts_lines));
  });
  teams->naming.add(thread, {start, now(thread)}, "(naming constructs)");
  return node;
}

void begin_parallel(ompt_data_t*, const ompt_frame_t*, ompt_data_t* parallel, unsigned requested,
                    int flags, const void* address) {
  const bool is_league = (static_cast<unsigned>(flags) & ompt_parallel_league) != 0;
  parallel->ptr = nullptr;
  if (!is_league && is_runtimes_own(address)) return;
  Thread* const thread = recording_thread();
  ThreadState* const state = state_of(thread);
  Fork* const fork = state != nullptr ? push(state->fork, thread->arena) : nullptr;
  parallel->ptr = fork;
  if (fork == nullptr) return;

  if (requested > fork->capacity) {
    fork->members = create_array<Member>(thread->arena, 2 * std::size_t{requested});
    fork->capacity = fork->members != nullptr ? 2 * std::size_t{requested} : 0;
  }
  fork->size = 0;
  fork->outer_member = state->member;
  fork->node = begin_call(*thread, find_construct(*thread, address, static_cast<unsigned>(flags)));
  Node* const parent = fork->node != nullptr ? fork->node : innermost_node();
  if (fork->parent != parent) fork->parent = parent;  // A write would cost every worker a miss.
}

void end_parallel(ompt_data_t* parallel, ompt_data_t*, int, const void*) {
  const auto* const fork = static_cast<Fork*>(parallel->ptr);
  Thread* const thread = fork != nullptr ? this_thread() : nullptr;
  ThreadState* const state = state_of(thread);
  if (state == nullptr) return;
  state->fork = fork->outer;
  state->member = fork->outer_member;
  if (fork->node == nullptr) return;

  auto* sums = find_attachment<TeamSums>(*fork->node, *teams);
  if (sums == nullptr)
    sums = add_attachment<TeamSums>(*thread, *fork->node, *teams, [](TeamSums&) {});
  if (sums != nullptr) sums->add(*fork, now(*thread), *thread);
  leave(*fork->node);
}

/// Its end is not used: a worker hears of that only at the next fork.
void implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t*,
                   unsigned size, unsigned number, int) {
  if (endpoint != ompt_scope_begin || parallel == nullptr) return;
  auto* const fork = static_cast<Fork*>(parallel->ptr);
  Thread* const thread = fork != nullptr ? this_thread() : known_thread();
  ThreadState* const state = state_of(thread);
  if (state == nullptr || (fork == nullptr && number == 0)) return;

  if (number > 0)
    adopt(*thread, fork != nullptr ? Adoption{&thread->root, fork->parent} : Adoption{});
  state->member =
      fork != nullptr && size <= fork->capacity && number < size ? &fork->members[number] : nullptr;
  if (state->member == nullptr) return;
  state->member->join(now(*thread));
  if (number == 0) fork->size = size;
}

void wait(ompt_sync_region_t, ompt_scope_endpoint_t endpoint, ompt_data_t* parallel, ompt_data_t*,
          const void*) {
  if (parallel == nullptr || parallel->ptr == nullptr)
    return;  // Late, or of a team that is not followed.
  Thread* const thread = this_thread();
  const ThreadState* const state = state_of(thread);
  if (state != nullptr && state->member != nullptr)
    state->member->set_waiting(endpoint == ompt_scope_begin, now(*thread));
}

void ask_for_lock(ompt_mutex_t, unsigned, unsigned, ompt_wait_id_t, const void*) {
  Thread* const thread = known_thread();
  if (ThreadState* const state = state_of(thread)) state->asked_for_lock = now(*thread);
}

/// Only now is it known that it was a wait: nothing follows an attempt that fails.
void get_lock(ompt_mutex_t, ompt_wait_id_t, const void*) {
  Thread* const thread = known_thread();
  const ThreadState* const state = state_of(thread);
  if (state == nullptr || state->member == nullptr) return;
  state->member->set_waiting(state->member->set_waiting(true, state->asked_for_lock), now(*thread));
}

void set_waiting(bool waiting) noexcept {
  Thread* const thread = known_thread();
  const ThreadState* const state = state_of(thread);
  if (state != nullptr && state->member != nullptr)
    state->member->set_waiting(waiting, now(*thread));
}

void create_task(ompt_data_t*, const ompt_frame_t*, ompt_data_t* task, int flags, int,
                 const void*) {
  // A wait for dependences is told as a task that is made, and complete when the wait ends.
  if ((static_cast<unsigned>(flags) & ompt_task_taskwait) != 0) set_waiting(true);
  task->ptr =
      (static_cast<unsigned>(flags) & ompt_task_explicit) != 0 && recording_thread() != nullptr
          ? innermost_node()
          : nullptr;
}

/// A thread that runs a task inside a barrier is not waiting.
void switch_task(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  if (status == ompt_taskwait_complete) return set_waiting(false);
  Thread* const thread = next != nullptr ? known_thread() : nullptr;
  ThreadState* const state = state_of(thread);
  if (state == nullptr) return;
  const auto switch_waiting = [&](bool waiting) {
    return state->member != nullptr && state->member->set_waiting(waiting, now(*thread));
  };

  if (const Suspended& last = *state->suspended; last.task == next) {
    adopt(*thread, last.adoption);
    switch_waiting(last.was_waiting);
    state->suspended = last.outer;
  } else if (Suspended* const frame =
                 next->ptr != nullptr ? push(state->suspended, thread->arena) : nullptr) {
    frame->task = prior;
    frame->adoption = thread->adoption;
    frame->was_waiting = switch_waiting(false);
    adopt(*thread, {thread->current.owner_read(), static_cast<Node*>(next->ptr)});
  }
}

int initialize(ompt_function_lookup_t look_up, int, ompt_data_t*) {
  plugin::report_in_full();
  teams = find_extension<Teams>();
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

extern "C" __attribute__((visibility("default"))) ompt_start_tool_result_t* ompt_start_tool(
    unsigned, const char*) {
  static ompt_start_tool_result_t tool{&perfscope::ompt::initialize, [](ompt_data_t*) {}, {}};
  return &tool;
}
