# The header ships in clang's own folder, beside headers that other compilers must not pick up.
file(GLOB clang_includes /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_path(PERFSCOPE_OMPT_INCLUDE_DIR omp-tools.h PATHS ${clang_includes})
if(NOT PERFSCOPE_OMPT_INCLUDE_DIR)
  message(STATUS "Skipping the OMPT plugin: it needs omp-tools.h (Debian: libomp-dev)")
  return()
endif()

perfscope_add_plugin(ompt plugin.cpp)
perfscope_add_found_components(ompt)
target_compile_options(perfscope_ompt PRIVATE -idirafter${PERFSCOPE_OMPT_INCLUDE_DIR})
