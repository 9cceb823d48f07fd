// The runtime and its components alone, for programs that have only the light headers.
#include <perfscope.hpp>
