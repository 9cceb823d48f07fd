// Finds the calling thread's state when the module's cache of it is stale.

#ifndef PERFSCOPE_DETAIL_PROCESS_ATTACH_HPP
#define PERFSCOPE_DETAIL_PROCESS_ATTACH_HPP

#include <pthread.h>

#include <cstdint>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/process/read_settings.hpp>
#include <perfscope/detail/record/thread_lifecycle.hpp>

PERFSCOPE_BEGIN_COLD
namespace detail {

/// Fills this module's cache. Null when out of memory, or when called from inside itself by a scope
/// in the program's allocator.
inline Thread* attach() noexcept {
  ThreadCache& cache = thread_cache;
  Registry* const registry = process_registry();
  if (registry == nullptr || cache.attaching) return nullptr;

  Thread* thread = nullptr;
  cache.attaching = true;
  run_guarded([&] {
    current_settings(*registry);
    thread = static_cast<Thread*>(pthread_getspecific(registry->thread_key));
    if (thread != nullptr) return;
    thread = take_thread(*registry);
    pthread_setspecific(registry->thread_key, thread);
    registry->threads_seen.add(1);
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

/// The calling thread's state, whether or not recording is on.
inline Thread* this_thread() noexcept {
  const ThreadCache& cache = thread_cache;
  const bool fresh =
      cache.thread != nullptr &&
      cache.thread->generation.load() == (cache.generation & ~ThreadCache::recording_off);
  return fresh ? cache.thread : attach();
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
