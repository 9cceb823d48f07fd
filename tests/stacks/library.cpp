#include "work.hpp"

[[gnu::noinline]] static void FUNCTION(double milliseconds) { compute(milliseconds); }

extern "C" void enter(double milliseconds) { FUNCTION(milliseconds); }
