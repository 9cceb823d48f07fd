// What the operating system tells of the machine and of the calling thread.

#ifndef PERFSCOPE_BACKENDS_CPU_MACHINE_HPP
#define PERFSCOPE_BACKENDS_CPU_MACHINE_HPP

#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/parse.hpp>
#include <perfscope/profile/topics/system_use.hpp>
#include <string>
#include <string_view>

PERFSCOPE_BEGIN_COLD
namespace detail {

inline std::string host_name() {
  char name[256]{};
  gethostname(name, sizeof name - 1);
  return name;
}

inline std::string cpu_name() {
  const FileStart cpuinfo("/proc/cpuinfo");
  Text arm_ids;  // AArch64 gives numbers in place of a name.
  for (std::string_view rest = cpuinfo.text(); !rest.empty();) {
    std::string_view line = take_item(rest, '\n');
    if (line.empty()) break;
    const std::string_view key = take_item(line, ':');
    if (key == "model name") return concatenate(trim(line));
    if (key == "CPU implementer" || key == "CPU part") arm_ids << key << line << ' ';
  }
  return concatenate(trim(arm_ids.view()));
}

// What the operating system has counted for the calling thread.

/// Nanoseconds since a thread started. Both are 0 if the scheduler does not say.
struct SchedulerTimes {
  static constexpr const char* main_thread = "/proc/self/schedstat";
  static constexpr const char* this_thread = "/proc/thread-self/schedstat";

  explicit SchedulerTimes(const char* path) noexcept {
    run_guarded([&] {
      const FileStart file(path);
      std::string_view figures = file.text();
      running = parse_count(take_item(figures, ' ')).value_or(0);
      preempted = parse_count(take_item(figures, ' ')).value_or(0);
    });
  }

  std::uint64_t running = 0;
  std::uint64_t preempted = 0;  // Ready to run, but waiting for a core or for its cgroup's quota.
};

struct SystemCounts {
  enum Which : std::uint8_t {
    user_ns,
    system_ns,
    minor,
    major,
    voluntary,
    involuntary,
    peak_bytes,
    preempted_ns,
    size
  };

  /// False where the system does not count for each thread. `is_update` says that this holds an
  /// earlier reading of the same thread.
  bool read(bool is_update = false) noexcept {
#ifdef RUSAGE_THREAD
    rusage use{};
    if (getrusage(RUSAGE_THREAD, &use) != 0) return false;
    const auto in_ns = [](const timeval& time) {
      return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000;
    };
    // The scheduler's file is slow to read, and a thread that kept its core has not waited.
    if (!is_update || use.ru_nvcsw != values[voluntary] || use.ru_nivcsw != values[involuntary])
      values[preempted_ns] =
          static_cast<std::int64_t>(SchedulerTimes(SchedulerTimes::this_thread).preempted);
    *this = {{in_ns(use.ru_utime), in_ns(use.ru_stime), use.ru_minflt, use.ru_majflt, use.ru_nvcsw,
              use.ru_nivcsw, use.ru_maxrss * 1024, values[preempted_ns]}};
    return true;
#else
    return false;
#endif
  }

  void add_to(SystemUse& use) const noexcept {
    const auto count = [this](Which which) { return static_cast<std::uint64_t>(values[which]); };
    use.user_time += Duration(values[user_ns]);
    use.system_time += Duration(values[system_ns]);
    use.minor_faults += count(minor);
    use.major_faults += count(major);
    use.voluntary_switches += count(voluntary);
    use.involuntary_switches += count(involuntary);
    use.peak_growth_bytes += count(peak_bytes);
    use.preempted = use.preempted.value_or(Duration()) + Duration(values[preempted_ns]);
  }

  std::int64_t values[size];
};

}  // namespace detail
PERFSCOPE_END_COLD

#endif
