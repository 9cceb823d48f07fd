# A loadable library that exports only what its source marks as visible.
function(perfscope_set_up_plugin target)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)
  if(PERFSCOPE_INSTALL)
    install(TARGETS ${target})
  endif()
endfunction()

function(perfscope_add_plugin name)
  add_library(perfscope_${name} SHARED ${ARGN})
  target_link_libraries(perfscope_${name} PRIVATE perfscope_plugin_common)
  perfscope_set_up_plugin(perfscope_${name})
endfunction()

# Or it would force the system's C++ library on a program that needs a newer one.
function(perfscope_keep_cxx_library_private target)
  if(NOT is_sanitized)
    target_link_options(${target} PRIVATE -static-libstdc++
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/plugins/common/private_library.map)
  endif()
endfunction()

# One that `perfscope run` puts into every process, and so must be quick to load.
function(perfscope_add_preloaded_plugin name)
  perfscope_add_plugin(${name} ${ARGN} $<TARGET_OBJECTS:perfscope_private_library>)
  perfscope_keep_cxx_library_private(perfscope_${name})
  target_link_options(perfscope_${name} PRIVATE LINKER:-z,now,-z,nodelete,--gc-sections)
  target_compile_options(perfscope_${name} PRIVATE -O2 -ftls-model=initial-exec)
endfunction()

function(perfscope_add_found_components name)
  foreach(component papi values)
    perfscope_find_component(${component})
    if(TARGET perfscope::${component})
      target_link_libraries(perfscope_${name} PRIVATE perfscope::${component})
    else()
      message(STATUS "The ${name} plugin lacks a component: ${perfscope_NOT_FOUND_MESSAGE}")
    endif()
  endforeach()
endfunction()

if(TARGET perfscope_mpi)
  perfscope_add_found_components(mpi)
endif()
add_subdirectory(kokkos)
add_subdirectory(ompt)
add_subdirectory(runtime)
add_subdirectory(symbols)
if(NOT is_sanitized)
  add_library(perfscope_private_library OBJECT common/private_library.cpp)
  target_link_libraries(perfscope_private_library PRIVATE perfscope_plugin_common)
  set_target_properties(perfscope_private_library PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  add_subdirectory(gomp)
  add_subdirectory(io)
  add_subdirectory(stacks)
endif()
