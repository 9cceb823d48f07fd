if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)  # A C or Fortran program needs its library.
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/perfscope-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/perfscope-components.cmake)

foreach(component IN LISTS perfscope_FIND_COMPONENTS)
  perfscope_find_component(${component})
  if(TARGET perfscope::${component})
    set(perfscope_${component}_FOUND TRUE)
  elseif(perfscope_FIND_REQUIRED_${component})
    set(perfscope_FOUND FALSE)
    return()
  endif()
endforeach()
