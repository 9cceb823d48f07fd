// Caliper's interface for C++. It also builds against Caliper itself.
#include <caliper/cali-manager.h>
#include <caliper/cali.h>

#include <iostream>
#include <string>

extern "C" void from_c();
extern "C" int manage_from_c(const char* configuration);

namespace {

void work() {
  CALI_CXX_MARK_FUNCTION;
  CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
  for (int i = 0; i < 3; ++i) {
    CALI_CXX_MARK_LOOP_ITERATION(steps, i);
    CALI_CXX_MARK_SCOPE((std::string("a name that does not last ") + "for long").c_str());
  }
  CALI_CXX_MARK_LOOP_END(steps);
  from_c();
  cali_set_global_uint_byname("uint", 7);
  cali_set_global_double_byname("double", 0.5);
  cali_set_global_string_byname("string", "text");
}

void mark(const char* name) {
  CALI_MARK_BEGIN(name);
  CALI_MARK_END(name);
}

void manage(const char* configuration) {
  cali::ConfigManager manager;
  manager.add(configuration);
  if (manager.error()) std::cout << manager.error_msg();
  mark("before the start");
  manager.start();
  work();
  manager.stop();
  mark("after the stop");
  manager.flush();
  std::cerr << "flushed\n";
}

void use_what_is_unsupported() {
  cali_config_set("CALI_SERVICES_ENABLE", "trace");
  for (int i = 0; i < 3; ++i) {
    cali_begin_int_byname("level", i);
    cali_begin_double_byname("time", i);
    mark("inside");
    cali_end_byname("time");
    cali_end_byname("level");
  }
  cali_end_byname("loop");
  cali_flush(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  if (scenario == "manage from C") return manage_from_c(argv[2]);
  if (scenario == "manage") manage(argv[2]);
  if (scenario == "unsupported") use_what_is_unsupported();
  if (scenario.empty()) work();
}
