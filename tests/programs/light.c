/* The same for C. */
#include <perfscope/scope.h>

__attribute__((visibility("default"))) void in_c(void) {
  perfscope_begin_region("in_c");
  perfscope_begin_region_n("io and more", 2);
  perfscope_end_region_n("io", 2);
  perfscope_end_region("in_c");
  perfscope_set_metadata_int("int", -1);
  perfscope_set_metadata_uint("uint", 1);
  perfscope_set_metadata_double("double", 0.5);
  perfscope_set_metadata_bool("bool", true);
  perfscope_set_metadata_string("string", NULL);
}
