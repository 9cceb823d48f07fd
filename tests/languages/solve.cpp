#include <perfscope.hpp>

extern "C" void smooth();

extern "C" void solve() {
  PERFSCOPE_FUNCTION();
  smooth();
  smooth();
}
