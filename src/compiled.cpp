// The one file of perfscope::compiled.
#include <perfscope/backends/gpu/scopes.hpp>
#include <perfscope/implementation.hpp>
