// The one file of perfscope::compiled.
#include <perfscope/backends/gpu/events/scopes.hpp>
#include <perfscope/runtime.hpp>
