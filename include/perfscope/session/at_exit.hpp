#ifndef PERFSCOPE_SESSION_AT_EXIT_HPP
#define PERFSCOPE_SESSION_AT_EXIT_HPP

#include <perfscope/support/macros.hpp>

// Under another name, as the headers that declare it disagree on how.
extern "C" {
static int perfscope_cxa_atexit(void (*)(void*), void*, void*) noexcept
    __attribute__((weakref("__cxa_atexit")));
}

PERFSCOPE_BEGIN_NAMESPACE
namespace detail {

/// Like atexit, but the handler belongs to no module, so that unloading one does not run it.
PERFSCOPE_COLD bool at_exit(void (*handler)(void*), void* argument) noexcept {
  // The argument stands in for the module too, as ThreadSanitizer drops it when there is none.
  return &perfscope_cxa_atexit != nullptr && perfscope_cxa_atexit(handler, argument, argument) == 0;
}

}  // namespace detail
PERFSCOPE_END_NAMESPACE

#endif
