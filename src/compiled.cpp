// The one file of perfscope::compiled.
#include <perfscope/backends/gpu/events/scopes.hpp>
#include <perfscope/runtime.hpp>

// Asking for this symbol makes the linker take the runtime out of the library.
extern "C" const char perfscope_compiled = 0;

// For a plugin's initialiser, which runs before this file's.
extern "C" PERFSCOPE_PER_MODULE void perfscope_start_runtime() noexcept {
  perfscope::detail::start_module();
}
