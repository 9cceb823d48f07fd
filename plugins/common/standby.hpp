// Lets a preloaded plugin record a program that has no scopes.
//
// Every process of a script gets the plugin, and most are over in a moment. So a process starts out
// dormant: it claims no file, starts no thread and leaves no profile, until it proves to matter.

#ifndef PERFSCOPE_PLUGINS_COMMON_STANDBY_HPP
#define PERFSCOPE_PLUGINS_COMMON_STANDBY_HPP

#include <pthread.h>
#include <unistd.h>

#include <perfscope/detail/annotate/hot_path.hpp>
#include <perfscope/detail/process/background.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/text/code_names.hpp>
#include <string_view>

#include "interpose.hpp"
#include "reporting.hpp"

namespace perfscope::plugin {

/// For a preloaded plugin's initialiser, which runs before the runtime's own.
inline void start_runtime() noexcept {
  perfscope_start_runtime();
  // The light headers will find this plugin's runtime, which lacks those components.
  if (!environment("PERFSCOPE_COUNTERS").empty() || !environment("PERFSCOPE_VALUES").empty())
    perfscope_load_offered_runtime();
}

class Standby final : public Extension {
 public:
  static constexpr std::string_view id = "standby";

  /// A process matters once it has computed for this many nanoseconds, or lived for ten times that.
  static constexpr Tick least_time = 10'000'000;

  Standby() noexcept : Extension(id) {}

  MainThread& main_thread = *report_in_full();

  /// For a plugin's initialiser. Null if this process is not to be recorded.
  static Standby* join() noexcept {
    start_runtime();
    Registry* const registry = process_registry();
    const bool is_launcher = detail::matches_one(
        {"mpirun*", "mpiexec*", "orterun", "orted", "prterun", "prted", "srun", "hydra_*"},
        program_invocation_short_name);
    if (registry == nullptr || registry->origin.is_second_build || is_launcher ||
        is_disabled_by_environment())
      return nullptr;
    auto* const standby = report_in_full() != nullptr ? find_extension<Standby>() : nullptr;
    if (standby != nullptr && !std::exchange(standby->has_begun_, true))
      run_guarded([standby] { standby->begin(); });
    return standby;
  }

  /// False while only plugins have touched the recorder.
  [[nodiscard]] bool has_scopes() const noexcept { return !is_attaching_; }

  /// The process has something to lose. Safe in a signal handler.
  void matters() noexcept {
    if (!matters_.compare_exchange(false, true)) return;
    registry_.is_reported.store(false);
    if (*mark_ != '\0') unlink(mark_);
  }

  /// Whether a long run still lacks the thread that saves its profile now and then.
  [[nodiscard]] bool awaits_flusher() const noexcept {
    constexpr Tick patience = 5'000'000'000;
    return registry_.is_dormant.load() && monotonic_nanoseconds() - dormant_since_ > patience;
  }

  /// It allocates only as pthread_create does.
  void start_flusher() noexcept {
    if (registry_.is_dormant.compare_exchange(true, false)) start(chores[0], registry_);
  }

  void thread_catches_up(Thread&, const Settings&) noexcept override {
    if (!is_attaching_) wake();
  }

  bool replaces_exit_report() noexcept override {
    const Interval computing{cpu_time_before_, nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID)};
    const Interval lived{dormant_since_ + SchedulerTimes(SchedulerTimes::main_thread).preempted,
                         monotonic_nanoseconds()};
    if (computing.length() > least_time || lived.length() > 10 * least_time) matters();
    return !matters_.load();
  }

 private:
  void begin() {
    environment("PERFSCOPE_RUN_MARK").copy(mark_, sizeof mark_ - 1);
    if (registry_.threads_seen.load() > 0) {  // An earlier initialiser has opened a scope.
      is_awake_.store(true);
      matters_.store(true);
    } else {
      registry_.settings.compare_exchange(nullptr, remember_settings(registry_, {}, {}));
      lie_dormant();
    }
    pthread_atfork(nullptr, nullptr, [] {
      find_extension<Standby>()->cpu_time_before_ = 0;
      find_extension<Standby>()->lie_dormant();
    });
  }

  void lie_dormant() noexcept {
    dormant_since_ = monotonic_nanoseconds();
    is_awake_.store(false);
    matters_.store(false);
    registry_.is_reported.store(true);
    registry_.is_dormant.store(registry_.settings.load()->config.flush_every.count() <= 0);
    is_attaching_ = true;
    this_thread();
    is_attaching_ = false;
  }

  /// The environment is read again, since `main` may have set it.
  void wake() noexcept {
    if (!is_awake_.compare_exchange(false, true)) return;
    matters();
    registry_.is_dormant.store(false);
    if (getpid() != registry_.origin.pid) return;
    registry_.prepared_for.store(nullptr);
    run_guarded([this] {
      announce_problems(*registry_.settings.load(), nullptr);
      apply_config(registry_, nullptr);
    });
  }

  Registry& registry_ = *process_registry();
  bool has_begun_ = false;
  bool is_attaching_ = false;
  SingleWriter<bool> is_awake_, matters_;
  Tick dormant_since_ = 0;
  Tick cpu_time_before_ = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
  char mark_[4096]{};
};

}  // namespace perfscope::plugin

#endif
