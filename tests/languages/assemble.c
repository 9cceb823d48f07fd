#include <perfscope.h>

void solve(void);

void assemble(void) {
  perfscope_begin_region("assemble");
  solve();
  perfscope_end_region_n("assemble and more", 8);

  perfscope_begin_region(NULL);
  perfscope_end_region_n(NULL, 5);

  perfscope_set_metadata_int("c.int", -1);
  perfscope_set_metadata_uint("c.uint", UINT64_MAX);
  perfscope_set_metadata_double("c.double", 2.5);
  perfscope_set_metadata_bool("c.bool", false);
  perfscope_set_metadata_string("c.string", "text");
}
