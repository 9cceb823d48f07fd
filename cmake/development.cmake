# Settings for building perfscope on its own. A parent project never sees them.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings, which left the standard")

# Hides targets from clang-tidy, which sees the same source in another.
function(perfscope_skip_tidy)
  set_target_properties(${ARGN} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

set(perfscope_strict_warnings
  -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
  -Wcast-qual -Wundef -Wformat=2 -Wnon-virtual-dtor -Wimplicit-fallthrough)
if(PERFSCOPE_BUILD_TESTS)  # gcc would spend a seventh of its time collecting garbage, to save a gigabyte.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>)
endif()
if(PERFSCOPE_STRICT)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${perfscope_strict_warnings}>")
endif()
