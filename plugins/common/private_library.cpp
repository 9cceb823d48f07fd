// A preloaded plugin has its own C++ library, or it would force the system's on a program that
// needs a newer one. These functions keep the two in step, where they hand objects to each other.

#include "private_library.hpp"

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdlib>
#include <new>
#include <perfscope/detail/process/process.hpp>

namespace {

void* (*programs_new)(std::size_t, const std::nothrow_t&) = nullptr;
void (*programs_delete)(void*) = nullptr;
abi::__cxa_eh_globals* (*programs_exceptions)() = nullptr;

/// The rescue has taken over malloc and free.
bool is_dying() noexcept {
  const perfscope::detail::Registry* const registry = perfscope::detail::module_registry.load();
  return registry != nullptr && registry->ending_thread.load() != 0 &&
         registry->ending_thread.load() == perfscope::detail::this_thread_id();
}

template <class Function>
void find(Function*& function, const char* name) noexcept {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  if (function == nullptr)
    dlerror();  // NOLINT(concurrency-mt-unsafe): or the program would get it.
}

}  // namespace

void perfscope::plugin::share_programs_allocator() noexcept {
  find(programs_delete, "_ZdlPv");
  find(programs_new, "_ZnwmRKSt9nothrow_t");
  find(programs_exceptions, "__cxa_get_globals");
}

void* operator new(std::size_t size) {
  void* const memory = programs_new != nullptr && !is_dying() ? programs_new(size, std::nothrow)
                                                              : std::malloc(size + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept {
  programs_new != nullptr && !is_dying() ? programs_delete(memory) : std::free(memory);
}

void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }

// So that the rescue sees an uncaught exception.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" abi::__cxa_eh_globals* abi::__cxa_get_globals() noexcept {
  static thread_local void* own[2];
  return programs_exceptions != nullptr ? programs_exceptions()
                                        : reinterpret_cast<__cxa_eh_globals*>(own);
}

extern "C" abi::__cxa_eh_globals* abi::__cxa_get_globals_fast() noexcept {
  return __cxa_get_globals();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
