// What the runtime asks of the dynamic loader.

#ifndef PERFSCOPE_DETAIL_OS_MODULES_HPP
#define PERFSCOPE_DETAIL_OS_MODULES_HPP

#include <dlfcn.h>
#include <perfscope/detail/os/loader.h>

#include <perfscope/detail/os/guards.hpp>
#include <string_view>

extern "C" {
// Weak, so that no link flag is needed. Where it is missing, nothing can be unloaded.
static int perfscope_dladdr(const void*, Dl_info*) __attribute__((weakref("dladdr")));
// Under another name, as the headers that declare it disagree on how.
static int perfscope_cxa_atexit(void (*)(void*), void*, void*) noexcept
    __attribute__((weakref("__cxa_atexit")));
}

PERFSCOPE_BEGIN_COLD
namespace detail {

template <class Visit>
void visit_note(const perfscope_note* note, void* visit) {
  (*static_cast<Visit*>(visit))(*note);
}

/// Calls `visit(note)` for each ELF note of `owner`.
template <class Visit>
PERFSCOPE_ALWAYS_INLINE void for_each_note(const char* owner, Visit visit) noexcept {
  perfscope_for_each_note(owner, &visit_note<Visit>, &visit);
}

/// The executable's, as raw bytes.
inline std::string_view read_build_id() noexcept {
  constexpr std::uint32_t gnu_build_id = 3;
  std::string_view id;
  for_each_note("GNU", [&id](const perfscope_note& note) {
    if (note.in_executable && note.type == gnu_build_id) id = {note.content, note.size};
  });
  return id;
}

/// The start of the module that holds `address`, or null.
inline const void* module_of(const void* address) noexcept {
  Dl_info found{};
  return &perfscope_dladdr != nullptr && perfscope_dladdr(address, &found) != 0 ? found.dli_fbase
                                                                                : nullptr;
}

/// Makes dlclose leave the shared library that holds `address` in memory.
inline void keep_loaded(const void* address) noexcept {
  const KeepErrno keep_errno;
  Dl_info library{};
  if (&perfscope_dladdr == nullptr || perfscope_dladdr(address, &library) == 0) return;
  // The executable stays anyway, and dlopen would fail on it and leave an error for dlerror.
  const auto take_first = [](perfscope_loaded_module* first, std::size_t, void* segments) {
    *static_cast<const void**>(segments) = first->segments;
    return 1;
  };
  perfscope_for_each_module(take_first, &address);
  if (module_of(address) != library.dli_fbase)
    perfscope_open_library(library.dli_fname, RTLD_NOLOAD | RTLD_NODELETE);
}

template <class Result, class... Parameters>
void keep_loaded(Result (*function)(Parameters...)) noexcept {
  keep_loaded(reinterpret_cast<const void*>(function));
}

/// Like atexit, but the handler belongs to no module, so that unloading one does not run it.
inline bool at_exit(void (*handler)(void*), void* argument) noexcept {
  // The argument stands in for the module too, as ThreadSanitizer drops it when there is none.
  return &perfscope_cxa_atexit != nullptr && perfscope_cxa_atexit(handler, argument, argument) == 0;
}

}  // namespace detail
PERFSCOPE_END_COLD

#endif
