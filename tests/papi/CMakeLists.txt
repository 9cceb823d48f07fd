add_unit_test_sources(${CMAKE_CURRENT_SOURCE_DIR}/figures_test.cpp)

perfscope_find_component(papi)
if(TARGET perfscope::papi)
  add_executable(papi_scenarios scenarios.cpp)
  target_link_libraries(papi_scenarios PRIVATE perfscope::papi perfscope::compiled OpenMP::OpenMP_CXX)
  target_compile_options(papi_scenarios PRIVATE -O0)
  add_library(simulated_pmu MODULE simulated_pmu.cpp)
  add_pytest(papi once)  # A sanitizer's own page faults would be counted.
else()
  add_skipped_test(papi "PAPI is not installed")
endif()
