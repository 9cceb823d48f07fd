// What all modules of a process share.

#ifndef PERFSCOPE_DETAIL_RECORD_REGISTRY_HPP
#define PERFSCOPE_DETAIL_RECORD_REGISTRY_HPP

#include <pthread.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <perfscope/backends/cpu/machine.hpp>
#include <perfscope/backends/cpu/openmp.hpp>
#include <perfscope/backends/cpu/threads.hpp>
#include <perfscope/backends/cpu/timebase.hpp>
#include <perfscope/detail/annotate/thread_state.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/base/single_writer.hpp>
#include <perfscope/detail/config/settings.hpp>
#include <perfscope/detail/config/variables.hpp>
#include <perfscope/detail/os/claims.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/log_writer.hpp>
#include <perfscope/detail/text/builder.hpp>
#include <perfscope/detail/text/utf8.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <vector>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Misuse: one line on stderr and one note for each subject, however often it happens.
class Notes {
 public:
  /// A `lasting` one stays true after a reset.
  void add(std::string_view subject, const std::string& message, bool lasting = false) {
    const Lock lock(mutex);
    const std::uint64_t key = hash(subject);
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (entries_[i].key == key) return;
    }
    if (messages_.size() == limit) return;
    entries_[messages_.size()] = {key, lasting};
    const bool last = messages_.size() + 1 == limit;
    messages_.push_back(concatenate(message, last ? " Further misuse is not reported." : ""));
    if (!is_held.load()) log_line(messages_.back());
  }

  void copy_to(std::vector<std::string>& notes) {
    const Lock lock(mutex);
    for (const std::string& message : messages_) notes.push_back(concatenate(message));
  }

  void clear() noexcept {
    const Lock lock(mutex);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (!entries_[i].lasting) continue;
      entries_[kept] = entries_[i];
      messages_[kept++].swap(messages_[i]);
    }
    while (messages_.size() > kept) messages_.pop_back();
  }

  pthread_mutex_t mutex = unlocked_mutex;
  SingleWriter<bool> is_held;  // A report on the whole job will say them.

 private:
  static constexpr std::size_t limit = 50;

  struct Entry {
    std::uint64_t key;
    bool lasting;
  } entries_[limit]{};
  std::vector<std::string> messages_;
};

inline void refuse_counter(Notes& notes, std::string_view event, std::string_view cause) {
  notes.add(concatenate("counter ", event),
            concatenate("Cannot count ", quoted(event), ": ", cause, '.'), true);
}

/// The process as it was at start-up. The time and the build id could not be read later: each takes
/// a lock that a forked child may find held for ever.
struct Origin {
  Origin() noexcept {
    if (getcwd(directory, sizeof directory) == nullptr) directory[0] = '\0';
    const std::time_t now = std::time(nullptr);
    std::tm fields{};
    if (gmtime_r(&now, &fields) != nullptr)
      std::strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%SZ", &fields);
  }

  [[nodiscard]] Rank rank() const noexcept {
    const std::uint64_t count = mpi_ranks.load();
    return count > 0 ? Rank{mpi_rank.load(), count} : launcher_rank().value_or(Rank{0, 1});
  }

  char time[32]{};
  std::string_view build_id = read_build_id();
  pid_t pid = getpid();
  Tick wall_time = monotonic_nanoseconds();
  Tick cpu_time = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
  bool is_second_build = false;  // An incompatible perfscope was there first.
  char directory[4096]{};
  SingleWriter<std::uint64_t> mpi_rank,
      mpi_ranks;  // From the MPI plugin; they override the launcher's.
};

/// A range over a list that is linked by `next`, and then over a second one.
template <class T>
struct Chain {
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Chain begin() const noexcept {
    return item != nullptr ? *this : Chain{then};
  }
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE std::nullptr_t end() const noexcept { return nullptr; }
  PERFSCOPE_ALWAYS_INLINE bool operator!=(std::nullptr_t) const noexcept { return item != nullptr; }
  PERFSCOPE_ALWAYS_INLINE T& operator*() const noexcept { return *item; }
  PERFSCOPE_ALWAYS_INLINE void operator++() noexcept { *this = Chain{item->next, then}.begin(); }

  T* item;
  T* then = nullptr;
};

/// All that the modules of a process share. It is never destroyed, so scopes work during exit.
struct Registry {  // NOLINT(clang-analyzer-optin.performance.Padding): there is only one.
  [[nodiscard]] Chain<Thread> threads() const noexcept {
    return {program_threads.load(), openmp_workers.load()};
  }
  [[nodiscard]] Chain<Extension> all_extensions() const noexcept { return {extensions.load()}; }

  /// Null if the process has none of that name.
  [[nodiscard]] Extension* extension(std::string_view name) const noexcept {
    Extension* each = extensions.load();
    while (each != nullptr && each->name != name) each = each->next;
    return each;
  }

  /// Makes every thread catch up with the registry at its next scope.
  void alert_threads() const noexcept {
    for (Thread& thread : threads()) thread.generation.add(2);
  }

  /// Claims the outputs, and starts the threads and handlers that the settings ask for. They must
  /// have been read.
  void act_on_settings() noexcept {
    if (const auto start = on_settings.load()) start(*this);
  }

  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE OpenMp openmp() const noexcept {
    return {openmp_level.load(), openmp_ancestor_thread_num.load()};
  }

  /// Reports misuse of the region `name`. `other` is a second region that the message ends with.
  void warn(std::string_view name, const char* what, const Node* other = nullptr) noexcept {
    run_guarded([&] {
      Text message;
      message << "Region " << quoted(name) << ' ' << what;
      if (other != nullptr) message << ' ' << quoted(other->name());
      notes.add(name, (message << '.').take());
    });
  }

  void warn(const Node& node, const char* what, const Node* other = nullptr) noexcept {
    if (node.role != Role::relay) warn(node.name(), what, other);
  }

  /// First, so that a build from other sources under the same ABI name can read it.
  const std::uint64_t layout = own_layout();
  static constexpr std::uint64_t own_layout() noexcept;

  Timebase timebase = Timebase::best();
  Origin origin;
  SingleWriter<std::uint64_t> preempted_before_epoch{
      SchedulerTimes(SchedulerTimes::main_thread).preempted};

  /// Null if it has none yet. Unlike the thread's cache, it is the same in every module.
  [[nodiscard]] PERFSCOPE_ALWAYS_INLINE Thread* calling_thread() const noexcept {
    return static_cast<Thread*>(pthread_getspecific(thread_key));
  }

  pthread_key_t thread_key{};
  SingleWriter<Thread*> program_threads;
  SingleWriter<Thread*> openmp_workers;
  SingleWriter<std::uint64_t> threads_seen;
  /// Until a second thread, a task or the like turns up, calls nest or follow each other.
  SingleWriter<bool> calls_may_overlap;
  SingleWriter<std::uint32_t> thread_states;
  SingleWriter<std::uint32_t> all_series;  // How many there are, in all loops.
  SingleWriter<std::int64_t> kept_logs_left{KeptLog::max_in_process};
  SingleWriter<std::uint64_t> lost_calls;
  SingleWriter<bool> overflowed;
  SingleWriter<bool> missed_begins;  // Regions began before there was a runtime, and may yet end.
  SingleWriter<std::uint64_t> unoptimised_files;
  SingleWriter<Extension*> extensions;
  // These point into the module that made the registry, which is never unloaded.
  Thread::Probe read_timebase = nullptr;
  Thread::Probe read_and_tell_observers = nullptr;

  SingleWriter<int (*)()> openmp_level;
  SingleWriter<int (*)(int)> openmp_ancestor_thread_num;

  SingleWriter<const Settings*> settings;
  SingleWriter<const Settings*> settings_history;  // Threads may still be reading any of them.

  /// Held by snapshots and resets, and for `metadata`. Recording never takes it.
  pthread_mutex_t mutex = unlocked_mutex;
  SingleWriter<std::uint64_t> epoch;  // Counts resets.
  SingleWriter<std::uint64_t> measurements;
  SingleWriter<Tick> epoch_start{timebase.now()};
  std::vector<Metadatum> metadata;
  TickRate snapshot_rate;  // One for all of a snapshot, so that its times fit together.

  Notes notes;
  SingleWriter<bool> exit_report_claimed;
  SingleWriter<void (*)(Registry&) noexcept> on_settings;
  SingleWriter<bool> flusher_runs, watcher_runs, sampler_runs, tracer_runs;
  SingleWriter<bool>
      is_dormant;  // Only a preloaded plugin records, so no file or thread is made yet.
  /// Held from taking a profile to having written it, so that an older never replaces a newer.
  pthread_mutex_t delivery = unlocked_mutex;
  bool exit_report_begun = false;
  Rank rank;  // As of the first scope. Other threads must not read the environment again and again.
  Claims claims;  // Under `delivery`.
  SingleWriter<const Settings*> prepared_for;
  SingleWriter<bool> is_reported;    // Nothing would be lost if the process died now.
  SingleWriter<long> ending_thread;  // The one that writes the profile of a process that is dying.
  pid_t pid = getpid();              // A child that shares this memory has another.
  void (*see_to_new_modules)() noexcept = nullptr;
};

/// How many threads have worked without opening a scope. Of those that have ended, only their sum
/// of CPU time is left.
inline std::uint64_t unseen_threads(const Registry& registry) {
  const double elapsed = to_double(monotonic_nanoseconds() - registry.origin.wall_time);
  std::uint64_t living = 0;
  for_each_other_thread([&](long id, const char* name) {
    bool is_seen = false;
    for (const Thread& each : registry.threads()) is_seen = is_seen || each.system_id.load() == id;
    const auto* const openmp = reinterpret_cast<const void*>(registry.openmp_level.load());
    if (!is_seen && has_worked(name, std::max(elapsed / 10, 1e7), openmp)) ++living;
  });
  const Interval computing{registry.origin.cpu_time, nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID)};
  const auto at_once =
      static_cast<std::uint64_t>(to_double(computing.length()) / std::max(elapsed, 1e7) + 0.75);
  const std::uint64_t seen = std::max<std::uint64_t>(registry.threads_seen.load(), 1);
  return std::max(living, at_once > seen ? at_once - seen : 0);
}

constexpr std::uint64_t Registry::own_layout() noexcept {
  return mix(mix(mix(sizeof(Registry), sizeof(Thread)), mix(sizeof(Node), sizeof(Settings))),
             mix(sizeof(Region), sizeof(Profile)));
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
