// This module's runtime: the functions that control.hpp declares, and those that annotations call.

#ifndef PERFSCOPE_DETAIL_PROCESS_ENTRY_POINTS_HPP
#define PERFSCOPE_DETAIL_PROCESS_ENTRY_POINTS_HPP

#include <perfscope/detail/annotate/link.h>
#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/process/control.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/process/report.hpp>
#include <perfscope/detail/record/reset.hpp>
#include <perfscope/detail/record/slow_path.hpp>
#include <perfscope/detail/record/thread_lifecycle.hpp>
#include <string>
#include <string_view>
#include <utility>

PERFSCOPE_BEGIN_COLD
namespace detail {

// The functions that control.hpp declares.

/// False if memory ran out.
template <class Work>
PERFSCOPE_ALWAYS_INLINE bool with_registry(Work work) noexcept {
  Registry* const registry = process_registry();
  return registry != nullptr && run_guarded([&] { work(*registry); });
}

/// `top` is a measurement's node, or null for the process.
inline Profile profile_under(const Node* top) noexcept {
  Profile profile;
  if (!with_registry([&](Registry& registry) { take_profile(registry, profile, top); })) {
    profile.regions.clear();
    run_guarded([&] { profile.notes.push_back(out_of_memory().message()); });
  }
  return profile;
}

}  // namespace detail

PERFSCOPE_DEFINE void configure(const Config& config) noexcept {
  detail::with_registry([&](detail::Registry& registry) { apply_config(registry, &config); });
}

PERFSCOPE_DEFINE Profile snapshot() noexcept { return detail::profile_under(nullptr); }

PERFSCOPE_DEFINE void reset() noexcept { detail::with_registry(&detail::start_epoch); }

PERFSCOPE_DEFINE Status write(const Profile& profile, detail::TextView destination) noexcept {
  Status status = detail::out_of_memory();
  detail::with_registry([&](detail::Registry& registry) {
    status = send(profile, detail::trim(destination.text), registry, 0);
  });
  return status;
}

PERFSCOPE_DEFINE Status flush() noexcept {
  Status status = detail::out_of_memory();
  detail::with_registry([&](detail::Registry& registry) {
    const detail::Lock lock(registry.delivery);
    Profile profile;
    const std::size_t notes_said = take_profile(registry, profile);
    status = was_off(registry, profile) ? Status() : deliver(registry, profile, notes_said);
  });
  return status;
}

// What `measure` calls.

namespace detail {

PERFSCOPE_DEFINE Node* begin_measurement(bool afresh, long& slack) noexcept {
  Thread* const thread = recording_thread();
  if (thread == nullptr) return nullptr;
  const std::string_view text = "(measurement)";
  const Name name{text.data(), text.size(), 0, Kind::host};  // No name has that key.
  Node* const top = find_or_add_slowly(*thread, place_of_next_scope(*thread).at_top(), name);
  if (top != nullptr && afresh) {
    slack = start_run(*thread, *top);
    this_thread();  // Catches up now, so that the measurement does not hold that time.
  }
  return begin_call(*thread, top);
}

PERFSCOPE_DEFINE void end_measurement(Node& top, long slack) noexcept {
  leave(top);
  if (slack > 0) end_run(*process_registry(), top, slack);
}

PERFSCOPE_DEFINE Profile read_measurement(Node* top) noexcept {
  if (top != nullptr) return profile_under(top);
  Profile nothing;
  run_guarded(
      [&] { nothing.notes.push_back(concatenate("Recording is off, so nothing was measured.")); });
  return nothing;
}

PERFSCOPE_DEFINE void wait_for_devices() noexcept {
  with_registry([](Registry& registry) {
    for (Extension& each : registry.all_extensions()) each.wait();
  });
}

inline void join(perfscope_module* module) noexcept {
  with_registry([module](Registry& registry) { admit(registry, *module); });
}

/// Fills a module's cache. Null when out of memory, or when called from inside itself by a scope
/// in the program's allocator.
inline Thread* attach(ThreadCache& cache) noexcept {
  Registry* const registry = process_registry();
  if (registry == nullptr || cache.attaching) return nullptr;

  Thread* thread = nullptr;
  cache.attaching = true;
  run_guarded([&] {
    current_settings(*registry);
    thread = registry->calling_thread();
    if (thread != nullptr) return;
    thread = take_thread(*registry);
    pthread_setspecific(registry->thread_key, thread);
    if (registry->threads_seen.add(1) > 0) registry->calls_may_overlap.store(true);
    if (thread == nullptr) return;
    thread->system_id.store(this_thread_id());
    if (registry->settings.load()->config.rescue) enter_signal_stack(thread->signal_stack);
    // An OpenMP worker may outlive the measurement, and finds its parent by itself.
    if (registry->measurements.load() > 0 && !thread->is_worker)
      thread->inherited_mark = timer_slack();
  });
  cache.attaching = false;
  if (thread == nullptr) return nullptr;

  // Read before catching up, so that a change in between is not missed.
  const std::uint32_t generation = thread->generation.load();
  catch_up(*thread);
  cache.thread = thread;
  cache.generation = generation + (thread->filter->enable ? 0 : ThreadCache::recording_off);
  return thread;
}

/// The code for GPU scopes is in the modules that include a vendor's header or link
/// perfscope::compiled. Null if there is none.
inline const void* find_gpu_scopes() noexcept {
  const KeepErrno keep_errno;
  perfscope_runtime* found = &PERFSCOPE_THIS_RUNTIME;
  const auto look_at = [&found](const perfscope_note& note) {
    perfscope_runtime* const other = compatible_runtime(note);
    if (found->gpu_scopes == nullptr && other != nullptr) found = other;
  };
  if (found->gpu_scopes == nullptr) {
    perfscope_load_offered_runtime();
    for_each_note(PERFSCOPE_RUNTIME_NOTE, look_at);
  }
  if (found->gpu_scopes != nullptr) {
    if (found != &PERFSCOPE_THIS_RUNTIME) mark_runtime(*found, is_needed);
    return found->gpu_scopes();
  }
  with_registry([](Registry& registry) {
    registry.notes.add("GPU scopes",
                       "GPU scopes are not recorded. Include <perfscope/cuda.hpp> or "
                       "<perfscope/hip.hpp> in one file, or link perfscope::compiled.",
                       true);
  });
  return nullptr;
}

inline void store_metadata(perfscope_text key, Value& value) noexcept {
  with_registry([&](Registry& registry) {
    const Lock lock(registry.mutex);
    metadatum(registry.metadata, view_of(key)) = std::move(value);
  });
}

template <class T>
void store_number(perfscope_text key, T number) noexcept {
  Value value;
  value.set(number);
  store_metadata(key, value);
}

inline constexpr SlowPath own_slow_path{&attach,     &add_child,          &find_in_team,
                                        &begin_slow, &end_slow,           &leave_out_of_turn,
                                        &begin_step, &enter_under_parent, &parent_of_next_scope,
                                        &add_work};

inline void store_text(perfscope_text key, perfscope_text value) noexcept {
  Value held;
  if (run_guarded([&] { held.set(view_of(value)); })) store_metadata(key, held);
}

inline bool flush_outputs() noexcept { return static_cast<bool>(flush()); }

}  // namespace detail
PERFSCOPE_END_COLD

extern "C" {

static const void* perfscope_own_gpu_scopes()
    __attribute__((weakref(PERFSCOPE_QUOTE(PERFSCOPE_GPU_SCOPES))));

PERFSCOPE_NOTED perfscope_runtime PERFSCOPE_THIS_RUNTIME = {
    nullptr,
    0,
    &perfscope::detail::join,
    &perfscope::detail::own_slow_path,
    &perfscope_own_gpu_scopes,
    &perfscope::detail::find_gpu_scopes,
    &perfscope::detail::begin_named,
    &perfscope::detail::end_named,
    &perfscope::detail::store_number<bool>,
    &perfscope::detail::store_number<std::int64_t>,
    &perfscope::detail::store_number<std::uint64_t>,
    &perfscope::detail::store_number<double>,
    &perfscope::detail::store_text,
    &perfscope::reset,
    &perfscope::detail::flush_outputs};
}

PERFSCOPE_NOTE(PERFSCOPE_RUNTIME_NOTE, PERFSCOPE_THIS_RUNTIME);

#endif
