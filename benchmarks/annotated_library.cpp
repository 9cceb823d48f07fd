#include <perfscope/scope.hpp>

void scope_in_shared_library() { PERFSCOPE_SCOPE("in a shared library"); }
