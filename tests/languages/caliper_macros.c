/* Caliper's interface for C. It also builds against Caliper itself. */
#include <caliper/cali-manager.h>
#include <caliper/cali.h>

void from_c(void) {
  CALI_MARK_FUNCTION_BEGIN;
  CALI_MARK_LOOP_BEGIN(sweeps, "sweeps");
  for (int i = 0; i < 2; ++i) {
    CALI_MARK_ITERATION_BEGIN(sweeps, i);
    CALI_WRAP_STATEMENT("wrapped", const int twice = 2 * i);
    cali_set_global_int_byname("int", -twice);
    CALI_MARK_ITERATION_END(sweeps);
  }
  CALI_MARK_LOOP_END(sweeps);

  CALI_MARK_PHASE_BEGIN("phase");
  CALI_MARK_COMM_REGION_BEGIN("halo");
  CALI_MARK_COMM_REGION_END("halo");
  CALI_MARK_PHASE_END("phase");

  cali_begin_string_byname("phase", "by name");
  cali_end_byname("phase");
  CALI_MARK_FUNCTION_END;
}

int manage_from_c(const char* configuration) {
  cali_ConfigManager manager;
  cali_ConfigManager_new(&manager);
  cali_ConfigManager_set_default_parameter(&manager, "output", "default.cali");
  cali_ConfigManager_add(&manager, configuration);
  const int failed = cali_ConfigManager_error(&manager);
  cali_ConfigManager_start(&manager);
  from_c();
  cali_ConfigManager_stop(&manager);
  cali_ConfigManager_flush(&manager);
  cali_ConfigManager_delete(&manager);
  return failed;
}
