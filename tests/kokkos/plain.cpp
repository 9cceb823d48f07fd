#include "program.hpp"

void in_own_scope(const char*, const std::function<void()>& work) { work(); }
void special_scenario() {}
