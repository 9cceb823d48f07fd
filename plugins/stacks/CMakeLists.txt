# Debian cannot install libunwind-dev beside libc++-dev, so scripts/test unpacks its headers there.
find_path(PERFSCOPE_LIBUNWIND_INCLUDE_DIR libunwind-common.h
  PATHS ${PROJECT_SOURCE_DIR}/build/libunwind/usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
if(NOT PERFSCOPE_LIBUNWIND_INCLUDE_DIR OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(WARNING "Stacks will not be sampled: that needs libunwind, on x86-64 or AArch64. On Debian:\n"
    "  apt install libunwind-dev")
  return()
endif()

perfscope_add_preloaded_plugin(stacks plugin.cpp)
target_include_directories(perfscope_stacks SYSTEM PRIVATE ${PERFSCOPE_LIBUNWIND_INCLUDE_DIR})
target_compile_definitions(perfscope_stacks PRIVATE
  PERFSCOPE_LIBUNWIND="libunwind-${CMAKE_SYSTEM_PROCESSOR}.so.8")
# It is opened by that name, in the folders that a linked library would be looked for in.
find_library(PERFSCOPE_LIBUNWIND_LIBRARY libunwind-${CMAKE_SYSTEM_PROCESSOR}.so.8)
cmake_path(GET PERFSCOPE_LIBUNWIND_LIBRARY PARENT_PATH folder)
if(folder AND NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(perfscope_stacks PROPERTIES BUILD_RPATH ${folder} INSTALL_RPATH ${folder})
endif()
