// The start and end of an MPI job: who writes which profile, and when.

#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <perfscope/core.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/report.hpp>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "common/interpose.hpp"
#include "common/reporting.hpp"
#include "reduce.hpp"
#include "requests.hpp"
#include "roll_call.hpp"
#include "wrap.hpp"

namespace perfscope::mpi {
namespace {

using detail::Registry;

/// Timelines are not merged.
bool is_per_rank(std::string_view output, const Registry& registry) {
  return detail::tells_ranks_apart(output) || formats_of(registry).is_timeline(output);
}

// Where each configured output goes: see detail::OutputRouter.

std::string if_per_rank(std::string_view output, const Registry& registry) {
  return is_per_rank(output, registry) ? detail::own_path(output, registry) : "none";
}

std::string if_for_job(std::string_view output, const Registry& registry) {
  return std::string(is_per_rank(output, registry) ? "none" : output);
}

std::uint64_t calls_in(const Profile& profile) noexcept {
  std::uint64_t calls = 0;
  for (const Region& region : profile.regions) calls += region.calls;
  return calls;
}

/// Keeps the plugin's failures from the program's error handler, which by default ends the job.
class ErrorsReturn {
 public:
  explicit ErrorsReturn(MPI_Comm comm) noexcept : comm_(comm) {
    PMPI_Comm_get_errhandler(comm_, &handler_);
    PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }
  ErrorsReturn(const ErrorsReturn&) = delete;
  ErrorsReturn& operator=(const ErrorsReturn&) = delete;
  ~ErrorsReturn() {
    PMPI_Comm_set_errhandler(comm_, handler_);
    PMPI_Errhandler_free(&handler_);
  }

 private:
  MPI_Comm comm_;
  MPI_Errhandler handler_ = MPI_ERRHANDLER_NULL;
};

/// Unlike a duplicate, it runs none of the program's attribute callbacks. Null on failure.
MPI_Comm private_world() noexcept {
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &everyone);
  if (PMPI_Comm_create(MPI_COMM_WORLD, everyone, &comm) != MPI_SUCCESS) comm = MPI_COMM_NULL;
  if (comm != MPI_COMM_NULL) PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  PMPI_Group_free(&everyone);
  return comm;
}

/// Launchers kill a job when a rank exits without MPI_Finalize, so the first to get there gives the
/// others time to write. No message can do that: they may be in the program's own collectives.
/// Call it during exit, from the handler that writes the profile; the pause then follows that.
void linger_at_exit() noexcept {
#ifdef __GLIBC__
  const auto linger = [](int status, void*) {
    // After a failure, threads may still be running on what exit has destroyed.
    if (status != 0) return;
    // What exit is about to do, in case the launcher kills this rank meanwhile. Unlike fflush, it
    // waits for no other thread.
    fcloseall();  // NOLINT(concurrency-mt-unsafe)
    std::this_thread::sleep_for(std::chrono::seconds(1));
  };
  on_exit(linger, nullptr);
#endif
}

class Job : public detail::Extension {
 public:
  static constexpr std::string_view id = "mpi job";

  /// Rank 0 says the others' warnings once the job has merged, so that each is said once.
  Job() noexcept : Extension(id) {
    if (const auto rank = detail::launcher_rank(); rank && rank->number > 0)
      registry_.notes.is_held.store(true);
  }

  void control(int level) noexcept {
    if (level > 1 || !is_recording.compare_exchange(level == 0, level != 0)) return;
    if (level == 0) paused_at_ = registry_.timebase.now();
    if (level != 0) add_pause();
  }

  void forget() noexcept override { paused_at_ = registry_.timebase.now(); }

  /// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first. Libraries still
  /// communicate from theirs, so the job ends from an attribute older than those.
  void begin() noexcept {
    if (std::exchange(begun_, true)) return;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    registry_.origin.mpi_rank.store(static_cast<std::uint64_t>(rank_));
    registry_.origin.mpi_ranks.store(static_cast<std::uint64_t>(ranks_));
    if (Partners::get() != nullptr) Partners::get()->begin(rank_, ranks_);
    const auto on_delete = [](MPI_Comm, int, void* job, void*) -> int {
      static_cast<Job*>(job)->end();
      return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, this);
    PMPI_Comm_free_keyval(&key);
    detail::run_guarded([&] { claim_job_files(); });
    if (!Variables(registry_.notes).merge) return;
    const ErrorsReturn in_world(MPI_COMM_WORLD);
    const ErrorsReturn in_self(MPI_COMM_SELF);
    roll_call_.announce(rank_, ranks_);
  }

  /// `cause` completes a sentence.
  void abort(std::string_view cause) noexcept {
    aborted_.store(true);
    stop_flushing(registry_);
    detail::run_guarded([&] {
      say_held_notes();
      Profile own;
      const std::size_t notes_said = take_profile(registry_, own);
      detail::mark_partial(own, cause);
      if (!is_off(own)) deliver(registry_, own, notes_said, &detail::from_any_rank);
    });
    registry_.is_reported.store(true);
  }

  /// MPI's library looks at the signals as it starts, and loads modules that end the process.
  void see_to_new_modules() noexcept {
    detail::run_guarded([&] {
      if (current_settings(registry_).config.rescue && registry_.see_to_new_modules != nullptr)
        registry_.see_to_new_modules();
    });
  }

  void add_to_process(Profile& profile) override {
    if (!is_recording.load()) add_pause();
    if (main_thread_ != nullptr && main_thread_->unrecorded.load() > 0)
      profile.notes.emplace_back(
          "MPI_Pcontrol turned the timing of MPI's calls off for a part of the run.");
    if (is_waiting_.load() && registry_.ending_thread.load() != 0)
      profile.notes.push_back(detail::concatenate(detail::open_region_note, "MPI_Finalize."));
  }

  bool replaces_exit_report() noexcept override {
    // The first case is a shell or launcher that merely inherited LD_PRELOAD.
    if (registry_.threads_seen.load() == 0 || aborted_.load()) return true;
    const auto* const thread = registry_.calling_thread();
    if (thread != nullptr && thread->current.load()->type.kind == Kind::mpi) {
      abort("a fatal error of MPI's ended the program");
      return true;
    }
    if (leaves_others_behind()) linger_at_exit();
    if (!calls_reported_) return detail::run_guarded([&] { say_held_notes(); }), false;
    registry_.notes.is_held.store(current_settings(registry_).reports_to_run);
    if (calls_in(snapshot()) == *calls_reported_) return true;
    registry_.is_reported.store(false);
    detail::run_guarded([&] {
      registry_.notes.add(id, detail::concatenate("Rank ", rank_,
                                                  " recorded more after MPI_Finalize. Only its "
                                                  "own profile has that, not the merged one."));
    });
    return false;
  }

  void after_fork_in_child() noexcept override { calls_reported_.reset(); }

 private:
  /// Every rank takes part in a merge, whatever its outputs and whatever it recorded.
  void end() noexcept {
    const detail::KeepErrno keep_errno;
    ended_ = true;
    const Variables variables(registry_.notes);
    if (!variables.merge) return;
    stop_flushing(registry_);
    Profile own;
    if (!detail::run_guarded([&] { take_own(own); })) own = {};
    const std::uint64_t calls = calls_in(own);

    std::string spare;
    detail::run_guarded([&] { spare = is_off(own) ? "" : spare_output(); });
    const ErrorsReturn in_world(MPI_COMM_WORLD);
    const ErrorsReturn in_self(MPI_COMM_SELF);
    if (!wait_for_all_ranks(variables.patience, own, spare)) return;

    MPI_Comm comm = private_world();
    if (comm == MPI_COMM_NULL) return;
    Profile merged = reduce(std::move(own), comm);
    int reported = 0;
    if (rank_ == 0) detail::run_guarded([&] { reported = report(merged) ? 1 : 0; });
    PMPI_Bcast(&reported, 1, MPI_INT, 0, comm);
    PMPI_Comm_free(&comm);
    if (reported == 0) return;
    calls_reported_ = calls;
    registry_.is_reported.store(true);
    detail::run_guarded([&] { withdraw_own_files(); });
  }

  /// A job that is killed meanwhile should show where this rank was.
  bool wait_for_all_ranks(double patience, const Profile& own, const std::string& spare) noexcept {
    is_waiting_.store(true);
    const bool all_came = roll_call_.all_come(patience, own, spare, registry_);
    is_waiting_.store(false);
    if (all_came) return true;
    detail::run_guarded([&] {
      const std::string cause =
          "Not every rank is known to have loaded libperfscope_mpi.so, so the ranks were not "
          "merged. Each writes its own profile.";
      if (rank_ < 2) registry_.notes.add("roll call", cause, true);
      say_held_notes();
    });
    return false;
  }

  /// The partial ones, which the merged profile has outdated.
  void withdraw_own_files() {
    const detail::Lock lock(registry_.delivery);
    for (const std::string& output : current_settings(registry_).outputs) {
      if (detail::is_file(output) && !is_per_rank(output, registry_) && ranks_ > 1)
        registry_.claims.withdraw(full_path(detail::own_path(output, registry_), registry_.origin));
    }
  }

  /// So that the file of an earlier job is set aside even if this one never merges.
  void claim_job_files() {
    const detail::Lock lock(registry_.delivery);
    const detail::Settings& settings = current_settings(registry_);
    for (const std::string& output : settings.outputs) {
      if (rank_ == 0 && settings.filter.enable) claimed(if_for_job(output, registry_), registry_);
    }
  }

  void take_own(Profile& own) {
    const std::size_t notes_said = take_profile(registry_, own);
    if (is_off(own)) {
      own.elapsed = {};  // Or its whole run could pass for the job's time outside any region.
      own.outside.reset();
      own.notes.emplace_back("Recording was off on some ranks.");
    } else {
      deliver(registry_, own, notes_said, &if_per_rank);
    }
    own_notes_ = own.notes;
    detail::add_count(own.metadata, "rank", static_cast<std::uint64_t>(rank_));
  }

  /// Whether an output now stands for all ranks. If not, each reports for itself at exit.
  bool report(Profile& merged) {
    const auto missing = static_cast<std::uint64_t>(ranks_) - merged.merged_ranks;
    if (missing > 0) {
      merged.notes.push_back(detail::concatenate(
          "The profiles of ", missing, " ranks could not be merged. Each rank writes its own."));
    }
    if (!is_off(merged)) deliver(registry_, merged, say_new_notes(merged), &if_for_job);
    return !job_output().empty() && missing == 0;
  }

  void add_pause() noexcept {
    const detail::Tick now = registry_.timebase.now();
    if (main_thread_ != nullptr) main_thread_->unrecorded.add(now - std::exchange(paused_at_, now));
  }

  /// For a rank that will not be merged.
  void say_held_notes() {
    if (current_settings(registry_).reports_to_run ||
        !registry_.notes.is_held.compare_exchange(true, false))
      return;
    std::vector<std::string> notes;
    registry_.notes.copy_to(notes);
    for (const std::string& note : notes) detail::log_line(note);
  }

  /// Puts the notes that stderr has had first, and returns their number. If no report goes there,
  /// it gets the others now.
  std::size_t say_new_notes(Profile& merged) {
    const detail::Settings& settings = current_settings(registry_);
    if (settings.reports_to_run) return 0;
    std::vector<std::string> said = settings.problems;
    registry_.notes.copy_to(said);
    const auto fresh = std::stable_partition(
        merged.notes.begin(), merged.notes.end(), [&said](const std::string& note) {
          return std::find(said.begin(), said.end(), note) != said.end();
        });
    const auto is_new_warning = [this](const std::string& note) {
      return std::find(own_notes_.begin(), own_notes_.end(), note) == own_notes_.end();
    };
    if (std::find(settings.outputs.begin(), settings.outputs.end(), "stderr") ==
        settings.outputs.end()) {
      for (auto note = fresh; note != merged.notes.end(); ++note) {
        if (is_new_warning(*note)) detail::log_line(*note);
      }
    }
    return static_cast<std::size_t>(fresh - merged.notes.begin());
  }

  /// One of the outputs that stand for all ranks, a file if there is one. Empty if there are none.
  [[nodiscard]] std::string_view job_output() const {
    std::string_view found;
    for (const std::string& output : current_settings(registry_).outputs) {
      if (is_per_rank(output, registry_) || detail::is_nowhere(output)) continue;
      if (found.empty() || !detail::is_file(found)) found = output;
    }
    return found;
  }

  /// Where to keep what only the merge would deliver. It is removed later, so it has its own name.
  [[nodiscard]] std::string spare_output() const {
    const std::string_view output = job_output();
    if (output.empty()) return {};
    const std::string_view stem =
        detail::is_file(output) ? output.substr(0, output.rfind('.')) : "perfscope";
    return detail::concatenate(stem, ".unmerged.%r.json");
  }

  [[nodiscard]] bool leaves_others_behind() const noexcept {
    return !ended_ && ranks_ > 1 && getpid() == registry_.origin.pid &&
           current_settings(registry_).filter.enable;
  }

  [[nodiscard]] bool is_off(const Profile& profile) const {
    return detail::was_off(registry_, profile);
  }

  Registry& registry_ = *detail::process_registry();
  plugin::MainThread* const main_thread_ = plugin::report_in_full();
  detail::Tick paused_at_ = 0;
  std::vector<std::string> own_notes_;
  int rank_ = 0;
  int ranks_ = 1;
  bool begun_ = false;
  bool ended_ = false;
  RollCall roll_call_;
  detail::SingleWriter<bool> aborted_, is_waiting_;
  std::optional<std::uint64_t> calls_reported_;  // Those of this rank in the merged profile.
};

/// Null when out of memory.
Job* job() noexcept {
  static Job* const found = detail::find_extension<Job>();
  return found;
}

[[maybe_unused]] const Job* const made_on_loading = job();

constexpr auto initialises = [](Call& call, auto function, auto... arguments) {
  if (job() != nullptr) job()->see_to_new_modules();
  const int result = call.run(function, arguments...);
  if (!call.succeeded()) return result;
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&level);
  are_calls_concurrent = level == MPI_THREAD_MULTIPLE;
  if (job() == nullptr) return result;
  job()->see_to_new_modules();
  job()->begin();
  return result;
};

constexpr auto aborts = [](Call&, auto function, MPI_Comm comm, int code) {
  if (job() != nullptr)
    detail::run_guarded(
        [code] { job()->abort(detail::concatenate("a rank called MPI_Abort with code ", code)); });
  return function(comm, code);
};

}  // namespace
}  // namespace perfscope::mpi

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
PERFSCOPE_WRAP(Init, 2, initialises)
PERFSCOPE_WRAP(Init_thread, 4, initialises)
PERFSCOPE_WRAP(Abort, 2, aborts)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

PERFSCOPE_EXPORT int MPI_Pcontrol(const int level,
                                  ...) {  // NOLINT(cert-dcl50-cpp)
  if (auto* const job = perfscope::mpi::job()) job->control(level);
  return MPI_SUCCESS;
}

/// For a job whose start the plugin did not see, such as one that another tool started.
PERFSCOPE_EXPORT int MPI_Finalize() {
  int started = 0;
  int finished = 0;
  PMPI_Initialized(&started);
  PMPI_Finalized(&finished);
  auto* const job = perfscope::mpi::job();
  if (started != 0 && finished == 0 && job != nullptr) job->begin();
  return PMPI_Finalize();
}
