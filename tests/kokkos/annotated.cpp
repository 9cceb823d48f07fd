#include <perfscope.hpp>

#include "program.hpp"

void in_own_scope(const char* name, const std::function<void()>& work) {
  PERFSCOPE_SCOPE(name);
  work();
}

void special_scenario() {}
