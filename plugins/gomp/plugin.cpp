// Follows the teams of gcc's OpenMP runtime, which has no interface for tools. The program's calls
// of the runtime are redirected, and go on to it unchanged.

#include <dlfcn.h>

#include <cstdint>
#include <perfscope/backends/cpu/tasks/parents.hpp>
#include <string>
#include <utility>

#include "common/private_library.hpp"
#include "common/standby.hpp"
#include "common/team.hpp"

namespace perfscope::gomp {
namespace {

using namespace plugin;
using tasks::Body;

// All of these functions take and return integers and pointers, so one form passes on any of them.
using Word = std::uintptr_t;
using Forks = Word(Body, void* data, unsigned threads, Word, Word, Word, Word, Word);
using Waits = Word(Word, Word);

constexpr const char* forks[] = {"GOMP_parallel",
                                 "GOMP_parallel_reductions",
                                 "GOMP_parallel_sections",
                                 "GOMP_parallel_loop_static",
                                 "GOMP_parallel_loop_dynamic",
                                 "GOMP_parallel_loop_guided",
                                 "GOMP_parallel_loop_runtime",
                                 "GOMP_parallel_loop_nonmonotonic_dynamic",
                                 "GOMP_parallel_loop_nonmonotonic_guided",
                                 "GOMP_parallel_loop_nonmonotonic_runtime",
                                 "GOMP_parallel_loop_maybe_nonmonotonic_runtime"};
constexpr std::size_t with_reductions = 1;

constexpr const char* waits[] = {"GOMP_barrier",           "GOMP_barrier_cancel",
                                 "GOMP_loop_end",          "GOMP_loop_end_cancel",
                                 "GOMP_sections_end",      "GOMP_sections_end_cancel",
                                 "GOMP_single_copy_start", "GOMP_single_copy_end",
                                 "GOMP_critical_start",    "GOMP_critical_name_start",
                                 "GOMP_ordered_start",     "GOMP_taskwait",
                                 "GOMP_taskwait_depend",   "GOMP_taskgroup_end",
                                 "omp_set_lock",           "omp_set_lock_",
                                 "omp_set_nest_lock",      "omp_set_nest_lock_"};

Teams* teams = nullptr;
Forks* real_forks[std::size(forks)];
Waits* real_waits[std::size(waits)];
int (*max_threads)(), (*team_size)(), (*thread_number)();

/// What the team's threads get in place of the construct's data.
struct Work {
  void* reductions;  // The runtime reads them from the first word.
  Body body;
  void* data;
  Fork* fork;
};

/// The barrier at the end follows, and then the worker is idle.
void run_part(void* own) {
  const Work work = *static_cast<const Work*>(own);
  const auto number = static_cast<unsigned>(thread_number());
  teams->enter(work.fork, static_cast<unsigned>(team_size()), number);
  work.body(work.data);
  teams->set_waiting(true);
  if (Thread* const thread = number > 0 ? Teams::known_thread() : nullptr) adopt(*thread, {});
}

/// The body is a function of its own, which starts at the line of the directive.
template <std::size_t Which>
Word fork(Body body, void* data, unsigned threads, Word a, Word b, Word c, Word d, Word e) {
  const auto* const code = reinterpret_cast<const void*>(body);
  Fork* const call = teams->fork(code, threads > 0 ? threads : static_cast<unsigned>(max_threads()),
                                 [code] { return name_of_code(code); });
  if (call == nullptr) return real_forks[Which](body, data, threads, a, b, c, d, e);
  Work work{Which == with_reductions ? *static_cast<void**>(data) : nullptr, body, data, call};
  const Word result = real_forks[Which](&run_part, &work, threads, a, b, c, d, e);
  teams->join(*call);
  return result;
}

template <std::size_t Which>
Word wait(Word a, Word b) {
  const tasks::Waiting waiting(true);
  return real_waits[Which](a, b);
}

template <class Function, std::size_t Count>
void redirect(Redirect (&&list)[Count], Function* (&real)[Count]) noexcept {
  Redirects(list).find_originals();
  for (std::size_t i = 0; i < Count; ++i) real[i] = list[i].template real<Function>();
  Redirects(list).apply();
}

template <std::size_t... F, std::size_t... W>
void redirect_all(std::index_sequence<F...>, std::index_sequence<W...>) noexcept {
  redirect({Redirect(forks[F], &fork<F>)...}, real_forks);
  redirect({Redirect(waits[W], &wait<W>)...}, real_waits);
}

/// LLVM's runtime has these functions too, and the OMPT plugin follows that.
void initialise() noexcept {
  start_runtime();
  const auto find = [](const char* name) {
    return reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
  };
  max_threads = find("omp_get_max_threads");
  team_size = find("omp_get_num_threads");
  thread_number = find("omp_get_thread_num");
  const bool is_gccs = find(forks[0]) != nullptr && find("__kmpc_fork_call") == nullptr &&
                       max_threads != nullptr && team_size != nullptr && thread_number != nullptr;
  dlerror();  // NOLINT(concurrency-mt-unsafe): or the program would get it.
  if (is_gccs && report_in_full() != nullptr && !process_registry()->origin.is_second_build &&
      (teams = find_extension<Teams>()) != nullptr) {
    tasks::set_waiting = [](bool waiting) noexcept { return teams->set_waiting(waiting); };
    redirect_all(std::make_index_sequence<std::size(forks)>(),
                 std::make_index_sequence<std::size(waits)>());
    Redirects(tasks::redirects()).find_originals();
    Redirects(tasks::redirects()).apply();
  }
  share_programs_allocator();
}

[[maybe_unused]] const bool is_initialised = (initialise(), true);

}  // namespace
}  // namespace perfscope::gomp
