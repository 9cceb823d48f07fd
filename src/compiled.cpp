// The one file of perfscope::compiled.
#include <perfscope/implementation.hpp>
