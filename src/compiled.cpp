// The one file of perfscope::compiled.
#include <perfscope/backends/gpu/events/scopes.hpp>
#include <perfscope/runtime.hpp>

// Asking for this symbol makes the linker take the runtime out of the library.
extern "C" const char perfscope_compiled = 0;
