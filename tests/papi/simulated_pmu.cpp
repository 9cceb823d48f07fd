// Preloaded, it gives real PAPI a CPU with COUNTERS hardware counters, whose events all occur once
// a nanosecond. As in Linux, a pinned group that finds no room reads as empty, and an event that is
// not pinned runs for part of the time.
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/types.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>

namespace {

struct Event {
  int group_size = 0;  // Of a leader.
  bool is_pinned = false;
  bool is_enabled = false;
  bool found_no_room = false;
};
std::array<Event, 1024> events;

Event& event_of(long descriptor) {
  static thread_local Event none;
  const auto index = static_cast<std::size_t>(descriptor);
  return index < events.size() ? events[index] : none = {};
}

int counters() {
  const char* const count = std::getenv("COUNTERS");
  return count != nullptr ? static_cast<int>(std::strtol(count, nullptr, 10)) : 0;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

long syscall(long number, ...) {  // NOLINT(cert-dcl50-cpp)
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const auto call = [&] {
    return real<long(long, ...)>("syscall")(number, words[0], words[1], words[2], words[3],
                                            words[4], words[5]);
  };
  if (number != SYS_perf_event_open) return call();
  perf_event_attr wanted =
      *reinterpret_cast<perf_event_attr*>(words[0]);  // NOLINT(performance-no-int-to-ptr)
  if (wanted.type == PERF_TYPE_SOFTWARE) return call();
  const int leader = static_cast<int>(words[3]);
  if (event_of(leader).group_size == counters()) return errno = EINVAL, -1;
  wanted.type = PERF_TYPE_SOFTWARE;
  wanted.config = PERF_COUNT_SW_TASK_CLOCK;
  wanted.size = PERF_ATTR_SIZE_VER0;
  words[0] = reinterpret_cast<long>(&wanted);
  const long descriptor = call();
  if (descriptor < 0) return descriptor;
  event_of(descriptor).is_pinned = wanted.pinned != 0;
  ++event_of(leader >= 0 ? leader : descriptor).group_size;
  return descriptor;
}

int ioctl(int descriptor, unsigned long request, void* argument) {
  Event& event = event_of(descriptor);
  if (request == PERF_EVENT_IOC_DISABLE) event.is_enabled = false;
  if (request == PERF_EVENT_IOC_ENABLE && event.is_pinned && !event.is_enabled) {
    int needed = event.group_size;
    for (const Event& other : events) needed += other.is_enabled ? other.group_size : 0;
    event.found_no_room = needed > counters();
    event.is_enabled = !event.found_no_room;
  }
  return real<int(int, unsigned long, void*)>("ioctl")(descriptor, request, argument);
}

ssize_t read(int descriptor, void* buffer, std::size_t size) {
  const Event& event = event_of(descriptor);
  if (event.found_no_room) return 0;
  const ssize_t got = real<ssize_t(int, void*, std::size_t)>("read")(descriptor, buffer, size);
  if (event.group_size == 0 || event.is_pinned || got != 3 * sizeof(std::uint64_t)) return got;
  constexpr std::uint64_t turn = 1'000'000;
  auto* const words =
      static_cast<std::uint64_t*>(buffer);  // The count, time enabled and time running.
  const std::uint64_t rest = words[1] % (2 * turn);
  words[0] = words[2] = words[1] / (2 * turn) * turn + (rest < turn ? rest : turn);
  return got;
}

int close(int descriptor) {
  event_of(descriptor) = {};
  return real<int(int)>("close")(descriptor);
}
}
