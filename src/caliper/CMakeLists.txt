# Its headers have a folder of their own, so that they shadow a real Caliper's only on request.
add_library(perfscope_caliper STATIC annotations.cpp manager.cpp)
add_library(perfscope::caliper ALIAS perfscope_caliper)
target_link_libraries(perfscope_caliper PRIVATE perfscope_compiled)
target_include_directories(perfscope_caliper PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/compat>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/perfscope/compat>)
set_target_properties(perfscope_caliper PROPERTIES
  EXPORT_NAME caliper
  UNITY_BUILD ON
  POSITION_INDEPENDENT_CODE ON
  EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PERFSCOPE_INSTALL}>>)
