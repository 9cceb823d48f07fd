# A loadable library that exports only what its source marks as visible.
function(perfscope_add_plugin name)
  add_library(perfscope_${name} SHARED ${ARGN})
  target_link_libraries(perfscope_${name} PRIVATE perfscope::compiled)
  target_link_options(perfscope_${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(perfscope_${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)
  if(PERFSCOPE_INSTALL)
    install(TARGETS perfscope_${name})
  endif()
endfunction()

add_subdirectory(kokkos)
add_subdirectory(ompt)
