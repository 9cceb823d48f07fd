// Follows the teams of gcc's OpenMP runtime, which has no interface for tools. The program's calls
// of the runtime are redirected, and go on to it unchanged.
//
// That is done at the start, and again for each module that is loaded later. Such a module shows
// itself by its first construct, since the plugin defines the functions that fork.

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <perfscope/backends/cpu/tasks/parents.hpp>
#include <string>
#include <tuple>
#include <utility>

#include "common/interpose.hpp"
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

// clang-format off
#define PERFSCOPE_GOMP_FORKS(each)                 \
  each(0, GOMP_parallel)                           \
  each(1, GOMP_parallel_reductions)                \
  each(2, GOMP_parallel_sections)                  \
  each(3, GOMP_parallel_loop_static)               \
  each(4, GOMP_parallel_loop_dynamic)              \
  each(5, GOMP_parallel_loop_guided)               \
  each(6, GOMP_parallel_loop_runtime)              \
  each(7, GOMP_parallel_loop_nonmonotonic_dynamic) \
  each(8, GOMP_parallel_loop_nonmonotonic_guided)  \
  each(9, GOMP_parallel_loop_nonmonotonic_runtime) \
  each(10, GOMP_parallel_loop_maybe_nonmonotonic_runtime)
// clang-format on
#define PERFSCOPE_GOMP_NAME(number, name) #name,

constexpr const char* forks[] = {PERFSCOPE_GOMP_FORKS(PERFSCOPE_GOMP_NAME)};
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

/// The OpenMP runtime that a module calls. A Python wheel can bring its own copy.
class Runtime {
 public:
  /// Its functions stay loaded.
  explicit Runtime(const void* address_in_module) noexcept {
    const KeepErrno keep_errno;
    const auto open = [](const void* address) {
      Dl_info module{};
      return dladdr(address, &module) != 0 ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                           : nullptr;
    };
    constexpr const char* any_function = "omp_get_thread_num";
    const void* inside = dlsym(RTLD_DEFAULT, any_function);
    if (void* const module =
            inside == nullptr && address_in_module != nullptr ? open(address_in_module) : nullptr) {
      inside = dlsym(module, any_function);
      dlclose(module);
    }
    void* const library = inside != nullptr ? open(inside) : nullptr;
    const auto find = [library](const char* name, auto*& function) {
      void* found = dlsym(RTLD_NEXT, name);
      if (found == nullptr && library != nullptr) found = dlsym(library, name);
      function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(found);
    };
    for (std::size_t i = 0; i < std::size(forks); ++i) find(forks[i], forks_[i]);
    for (std::size_t i = 0; i < std::size(waits); ++i) find(waits[i], waits_[i]);
    for (std::size_t i = 0; i < std::size(tasks_); ++i) find(tasks::redirects()[i].name, tasks_[i]);
    find("omp_get_max_threads", max_threads_);
    find("omp_get_num_threads", team_size_);
    find(any_function, thread_number_);
    find("__kmpc_fork_call", llvms_fork_);
    dlerror();  // NOLINT(concurrency-mt-unsafe): or the program would get it.
  }

  /// Only the first of gcc's runtimes is followed. LLVM's has the same functions, and OMPT.
  [[nodiscard]] bool follow() const noexcept {
    if (llvms_fork_ != nullptr || forks_[0] == nullptr || max_threads_ == nullptr ||
        team_size_ == nullptr || thread_number_ == nullptr)
      return false;
    start_runtime();
    if (report_in_full() == nullptr || process_registry()->origin.is_second_build) return false;
    auto* const found = find_extension<Teams>();
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (teams != nullptr || found == nullptr) return real_forks[0] == forks_[0];
    std::copy(std::begin(forks_), std::end(forks_), real_forks);
    std::copy(std::begin(waits_), std::end(waits_), real_waits);
    for (std::size_t i = 0; i < std::size(tasks_); ++i) tasks::redirects()[i].original = tasks_[i];
    std::tie(max_threads, team_size, thread_number) =
        std::tie(max_threads_, team_size_, thread_number_);
    tasks::set_waiting = [](bool waiting) noexcept { return teams->set_waiting(waiting); };
    teams = found;
    return true;
  }

  /// Of the module at `only_at`, or of all for 0. Returns what `forks[which]` now stands for.
  [[nodiscard]] Forks* redirect(std::uintptr_t only_at, std::size_t which) const noexcept {
    return redirect(only_at, which, std::make_index_sequence<std::size(forks)>(),
                    std::make_index_sequence<std::size(waits)>());
  }

 private:
  template <std::size_t... F, std::size_t... W>
  [[nodiscard]] Forks* redirect(std::uintptr_t only_at, std::size_t which,
                                std::index_sequence<F...>,
                                std::index_sequence<W...>) const noexcept {
    const bool is_followed = follow();
    if (is_followed) {
      apply({Redirect(waits[W], &wait<W>)...}, waits_, only_at);
      Redirects(tasks::redirects()).apply(only_at);
    }
    Forks* const targets[]{is_followed ? &fork<F> : forks_[F]...};
    if (is_followed || only_at != 0) apply({Redirect(forks[F], targets[F])...}, forks_, only_at);
    return targets[which];
  }

  template <class Function, std::size_t Count>
  static void apply(Redirect (&&list)[Count], Function* const (&real)[Count],
                    std::uintptr_t only_at) noexcept {
    for (std::size_t i = 0; i < Count; ++i) list[i].original = reinterpret_cast<void*>(real[i]);
    Redirects(list).apply(only_at);
  }

  Forks* forks_[std::size(forks)]{};
  Waits* waits_[std::size(waits)]{};
  void* tasks_[3]{};  // Those of tasks::redirects() that are gcc's.
  int (*max_threads_)() = nullptr, (*team_size_)() = nullptr, (*thread_number_)() = nullptr;
  void* llvms_fork_ = nullptr;
};

/// A construct's body is in the module that calls the runtime for it.
Forks* redirect_module_of(Body body, std::size_t which) noexcept {
  return Runtime(reinterpret_cast<const void*>(body))
      .redirect(reinterpret_cast<std::uintptr_t>(body), which);
}

void initialise() noexcept {
  start_runtime();
  if (dlsym(RTLD_DEFAULT, "omp_get_thread_num") != nullptr)
    std::ignore = Runtime(nullptr).redirect(0, 0);
  dlerror();  // NOLINT(concurrency-mt-unsafe): or the program would get it.
  share_programs_allocator();
}

[[maybe_unused]] const bool is_initialised = (initialise(), true);

}  // namespace

// As a tail call, so that LLVM's runtime still sees where the construct is.
#define PERFSCOPE_GOMP_DEFINE(number, name)                                                   \
  PERFSCOPE_EXPORT Word name(Body body, void* data, unsigned threads, Word a, Word b, Word c, \
                             Word d, Word e) {                                                \
    return redirect_module_of(body, number)(body, data, threads, a, b, c, d, e);              \
  }
PERFSCOPE_GOMP_FORKS(PERFSCOPE_GOMP_DEFINE)

}  // namespace perfscope::gomp
