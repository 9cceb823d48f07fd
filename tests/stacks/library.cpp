#include "work.hpp"

namespace {
[[gnu::noinline]] void FUNCTION(double milliseconds) { compute(milliseconds); }
}  // namespace

extern "C" void enter(double milliseconds) { FUNCTION(milliseconds); }
