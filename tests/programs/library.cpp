// A shared library or module with a function named LIBRARY, and scopes at load and unload.
#include <perfscope.hpp>

namespace {
const struct Lifetime {
  Lifetime() { PERFSCOPE_SCOPE(PERFSCOPE_QUOTE(LIBRARY) " loads"); }
  ~Lifetime() { PERFSCOPE_SCOPE(PERFSCOPE_QUOTE(LIBRARY) " unloads"); }
} lifetime;
}  // namespace

extern "C" __attribute__((visibility("default"))) void LIBRARY() {
  PERFSCOPE_SCOPE(PERFSCOPE_QUOTE(LIBRARY));
}
