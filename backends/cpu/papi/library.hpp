// Sharing PAPI with a program that may use it, or shut it down, itself.

#ifndef PERFSCOPE_BACKENDS_CPU_PAPI_LIBRARY_HPP
#define PERFSCOPE_BACKENDS_CPU_PAPI_LIBRARY_HPP

#include <papi.h>
#include <pthread.h>

#include <perfscope/support/macros.hpp>
#include <perfscope/support/side_thread.hpp>
#include <string>

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

namespace papi {

/// Empty on success, else the cause. It is never undone: a shutdown is for the whole process.
PERFSCOPE_COLD std::string start_library() {
  const int version = PAPI_library_init(PAPI_VER_CURRENT);
  if (version > 0 && version != PAPI_VER_CURRENT)
    return "the PAPI library is not the version of papi.h";
  if (version < 0) return concatenate("PAPI cannot start: ", PAPI_strerror(version));
  PAPI_thread_init([] { return static_cast<unsigned long>(pthread_self()); });
  return {};
}

/// An empty event set, or PAPI_NULL.
///
/// PAPI runs one set for each thread that made one, but a set counts the thread that adds its
/// events. One that is made on a side thread thus leaves the program free to start its own.
///
/// Handles count up from 0, and again after a shutdown. Ours are far above any that the program
/// will get, so that a stale one fails instead of naming a set of the program's.
PERFSCOPE_COLD int make_set() noexcept {
  constexpr int lowest_handle = 500;
  int set = PAPI_NULL;
  on_side_thread([&set] {
    int fillers[lowest_handle];
    int count = 0;
    while (PAPI_create_eventset(&set) == PAPI_OK && set < lowest_handle) {
      fillers[count++] = set;
      set = PAPI_NULL;
    }
    while (count > 0) PAPI_destroy_eventset(&fillers[--count]);
  });
  return set;
}

/// Makes an empty set ready for events.
PERFSCOPE_COLD int prepare_set(int set, int component, bool multiplexed) noexcept {
  int code = PAPI_assign_eventset_component(set, component);
  if (code == PAPI_OK && multiplexed) code = PAPI_multiplex_init();
  return code == PAPI_OK && multiplexed ? PAPI_set_multiplex(set) : code;
}

}  // namespace papi

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
