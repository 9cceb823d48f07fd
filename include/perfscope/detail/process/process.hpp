// Finds or makes the process's one Registry, and carries it through fork.

#ifndef PERFSCOPE_DETAIL_PROCESS_PROCESS_HPP
#define PERFSCOPE_DETAIL_PROCESS_PROCESS_HPP

#include <perfscope/detail/annotate/link.h>
#include <pthread.h>

#include <cstdlib>
#include <new>
#include <perfscope/backends/cpu/openmp.hpp>
#include <perfscope/detail/os/files.hpp>
#include <perfscope/detail/os/guards.hpp>
#include <perfscope/detail/os/modules.hpp>
#include <perfscope/detail/record/extension.hpp>
#include <perfscope/detail/record/registry.hpp>
#include <perfscope/detail/record/reset.hpp>
#include <perfscope/detail/record/thread_lifecycle.hpp>
#include <string_view>

extern "C" PERFSCOPE_PER_MODULE perfscope_runtime PERFSCOPE_THIS_RUNTIME;

PERFSCOPE_BEGIN_COLD
namespace detail {

/// A runtime's module stays loaded once it is in both states. Pinning a module runs its
/// initialisers, so that must wait until they have begun in their proper turn.
enum RuntimeState : unsigned { has_started = 1, is_needed = 2 };

inline void mark_runtime(perfscope_runtime& runtime, RuntimeState state) noexcept {
  const unsigned other = (has_started | is_needed) ^ state;
  if (__atomic_fetch_or(&runtime.state, state, __ATOMIC_SEQ_CST) == other) keep_loaded(&runtime);
}

inline SingleWriter<Registry*> module_registry;

inline Registry* registry_in(const perfscope_runtime& runtime) noexcept {
  return static_cast<Registry*>(__atomic_load_n(&runtime.registry, __ATOMIC_ACQUIRE));
}

inline std::string_view abi_of(const perfscope_note& note) noexcept {
  constexpr std::size_t start = sizeof(std::int32_t);
  return note.size < start ? std::string_view()
                           : std::string_view(note.content + start, note.size - start);
}

/// The runtime that `note` points to, if it can share a registry with this module's.
inline perfscope_runtime* compatible_runtime(const perfscope_note& note) noexcept {
  if (abi_of(note) != PERFSCOPE_QUOTE(PERFSCOPE_ABI)) return nullptr;
  auto* const runtime = static_cast<perfscope_runtime*>(perfscope_noted_symbol(&note));
  const Registry* const registry = registry_in(*runtime);
  return registry == nullptr || registry->layout == Registry::own_layout() ? runtime : nullptr;
}

/// All compatible runtimes publish the registry in the first of them.
struct Rendezvous {
  Rendezvous() noexcept {
    for_each_note(PERFSCOPE_RUNTIME_NOTE, [this](const perfscope_note& note) {
      if (first != nullptr || (first = compatible_runtime(note)) != nullptr) return;
      earlier_abi = abi_of(note) == PERFSCOPE_QUOTE(PERFSCOPE_ABI) ? "other sources" : abi_of(note);
    });
    if (first == nullptr) first = &PERFSCOPE_THIS_RUNTIME;
  }

  [[nodiscard]] bool publish(Registry* registry) const noexcept {
    void* none = nullptr;
    return __atomic_compare_exchange_n(&first->registry, &none, registry, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
  }

  perfscope_runtime* first = nullptr;
  std::string_view earlier_abi;  // Of an incompatible runtime that was loaded before that.
};

/// Makes the modules that found no runtime look again at their next scope.
inline void wake_modules(Registry& registry) noexcept {
  for_each_note(PERFSCOPE_MODULE_NOTE, [&registry](const perfscope_note& note) {
    auto* const module = static_cast<perfscope_module*>(perfscope_noted_symbol(&note));
    if (module == nullptr) return;
    if (__atomic_load_n(&module->missed_begins, __ATOMIC_RELAXED))
      registry.missed_begins.store(true);
    __atomic_store_n(&module->is_alone, false, __ATOMIC_SEQ_CST);
  });
}

/// Takes in what only a module itself knows.
inline void admit(Registry& registry, perfscope_module& module) noexcept {
  registry.unoptimised_files.add(
      __atomic_exchange_n(&module.unoptimised_files, 0U, __ATOMIC_RELAXED));
  // Modules that are not linked to OpenMP borrow the runtime of one that is.
  if (module.openmp_level != nullptr && module.openmp_ancestor_thread_num != nullptr &&
      registry.openmp_ancestor_thread_num.compare_exchange(nullptr,
                                                           module.openmp_ancestor_thread_num)) {
    keep_loaded(module.openmp_level);
    registry.openmp_level.store(module.openmp_level);
    registry.alert_threads();
  }
}

inline void before_fork() noexcept {
  pthread_mutex_lock(&module_registry.load()->mutex);
  pthread_mutex_lock(&module_registry.load()->notes.mutex);
}

inline void after_fork() noexcept {
  pthread_mutex_unlock(&module_registry.load()->notes.mutex);
  pthread_mutex_unlock(&module_registry.load()->mutex);
}

/// The child reports only its own work. The other threads are gone, maybe in mid-change.
inline void after_fork_in_child() noexcept {
  // A rescue halfway through would report the parent's calls again.
  const SignalsHeld held(SignalsHeld::all);
  Registry& registry = *module_registry.load();
  registry.mutex = registry.notes.mutex = unlocked_mutex;
  registry.pid = getpid();
  registry.claims.start_afresh();
  registry.is_reported.store(false);
  registry.ending_thread.store(0);
  auto* const survivor = registry.calling_thread();
  if (survivor != nullptr) {
    survivor->next = nullptr;
    survivor->system_id.store(this_thread_id());
  }
  registry.program_threads.store(survivor);
  registry.openmp_workers.store(nullptr);
  registry.flusher_runs.store(false);
  registry.watcher_runs.store(false);
  registry.delivery = unlocked_mutex;
  registry.threads_seen.store(survivor != nullptr ? 1 : 0);
  for (Extension& each : registry.all_extensions()) each.after_fork_in_child();
  start_epoch(registry);
}

/// Uses calloc, not new, which the program may have replaced with something not yet constructed.
inline void create_registry(const Rendezvous& rendezvous) {
  occupy_closed_stderr();
  void* const memory = std::calloc(1, sizeof(Registry));
  if (memory == nullptr) return;
  auto* const created = new (memory) Registry;
  created->origin.is_second_build = !rendezvous.earlier_abi.empty();
  created->read_timebase = &read_timebase;
  created->read_and_tell_observers = &read_and_tell_observers;
  const bool has_key = pthread_key_create(&created->thread_key, &release_thread) == 0;
  if (!has_key || !rendezvous.publish(created)) {
    if (has_key) pthread_key_delete(created->thread_key);
    created->~Registry();
    std::free(memory);
    return;
  }
  module_registry.store(created);
  // The process now relies on the first runtime and on this module's functions.
  mark_runtime(*rendezvous.first, is_needed);
  mark_runtime(PERFSCOPE_THIS_RUNTIME, is_needed);
  pthread_atfork(&before_fork, &after_fork, &after_fork_in_child);
  wake_modules(*created);
  if (!rendezvous.earlier_abi.empty()) {
    log_line(concatenate("This process holds incompatible builds of perfscope (",
                         printable(rendezvous.earlier_abi),
                         " and " PERFSCOPE_QUOTE(PERFSCOPE_ABI) "). Each keeps its own profile."));
  }
}

inline void join_process() {
  const Rendezvous rendezvous;
  if (registry_in(*rendezvous.first) == nullptr) create_registry(rendezvous);
  Registry* const registry = registry_in(*rendezvous.first);
  if (registry == nullptr) return;
  module_registry.store(registry);
  admit(*registry, PERFSCOPE_THIS_MODULE);
}

/// Null only when the process has run out of memory or of thread keys.
inline Registry* process_registry() noexcept {
  if (module_registry.load() == nullptr && !thread_cache.joining) {
    thread_cache.joining = true;
    run_guarded(&join_process);
    thread_cache.joining = false;
  }
  return module_registry.load();
}

// Finds or makes the process's extensions.

/// The extension called `name`, which `make` constructs if there is none yet. Two threads may both
/// construct one, and one is then destroyed. Null when out of memory.
template <class Make>
Extension* find_extension(std::string_view name, Make make) noexcept {
  Registry* const registry = process_registry();
  Extension* made = nullptr;
  while (registry != nullptr) {
    Extension* const newest = registry->extensions.load();
    for (Extension* known = newest; known != nullptr; known = known->next) {
      if (known->name != name) continue;
      delete made;
      return known;
    }
    if (made == nullptr) without_throwing([&] { made = make(); });
    if (made == nullptr) break;
    made->next = newest;
    if (!registry->extensions.compare_exchange(newest, made)) continue;

    mark_runtime(PERFSCOPE_THIS_RUNTIME, is_needed);  // The extension's code is in this module.
    registry->alert_threads();
    return made;
  }
  return nullptr;
}

/// The process's one `T`, which has a `static constexpr std::string_view id`.
template <class T>
T* find_extension() noexcept {
  return static_cast<T*>(find_extension(T::id, [] { return new (std::nothrow) T; }));
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
