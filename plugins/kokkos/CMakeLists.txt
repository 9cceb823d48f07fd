perfscope_add_plugin(kokkos plugin.cpp)

perfscope_find_component(papi)
if(TARGET perfscope::papi)
  target_link_libraries(perfscope_kokkos PRIVATE perfscope::papi)
else()
  message(STATUS "The Kokkos plugin has no counters: ${perfscope_NOT_FOUND_MESSAGE}")
endif()
