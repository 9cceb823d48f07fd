// The process's threads, as Linux lists them.

#ifndef PERFSCOPE_BACKENDS_CPU_THREADS_HPP
#define PERFSCOPE_BACKENDS_CPU_THREADS_HPP

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/detail/os/modules.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline constexpr const char* own_thread_name = "perfscope";

inline long this_thread_id() noexcept { return syscall(SYS_gettid); }

/// Has a thread computed for `least_time` nanoseconds, or is it a worker of the OpenMP runtime
/// that holds `openmp_function`? Helpers, such as MPI's, are neither.
inline bool has_worked(const char* id, double least_time, const void* openmp_function) {
  const auto path = [id](const char* file) { return concatenate("/proc/self/task/", id, file); };
  if (trim(FileStart(path("/comm").c_str()).text()) == own_thread_name) return false;
  if (static_cast<double>(SchedulerTimes(path("/schedstat").c_str()).running) >= least_time)
    return true;
  if (openmp_function == nullptr) return false;
  // An idle worker spins, or sleeps in a system call of the runtime's, whose address comes last.
  const FileStart call(path("/syscall").c_str());
  const std::size_t last_word = call.text().rfind(' ');
  if (last_word == std::string_view::npos) return !call.text().empty();
  const std::uintptr_t address = std::strtoull(call.text().data() + last_word, nullptr, 16);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return module_of(reinterpret_cast<const void*>(address)) == module_of(openmp_function);
}

/// Calls `visit(id, id_as_text)` for each living thread besides the main one.
template <class Visit>
PERFSCOPE_ALWAYS_INLINE void for_each_other_thread(Visit visit) {
  DIR* const folder = opendir("/proc/self/task");
  if (folder == nullptr) return;
  while (const dirent* const entry = readdir(folder)) {  // NOLINT(concurrency-mt-unsafe)
    const long id = std::strtol(entry->d_name, nullptr, 10);
    if (id != 0 && id != getpid()) without_throwing([&] { visit(id, entry->d_name); });
  }
  closedir(folder);
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
