add_unit_test_sources(${CMAKE_CURRENT_SOURCE_DIR}/summary_test.cpp)

if(NOT TARGET perfscope_stacks OR NOT TARGET perfscope_symbols OR NOT PERFSCOPE_BUILD_COMMAND)
  add_skipped_test(parallel "it needs libunwind, elfutils, the command, and a build with no sanitizer")
  return()
endif()

# The tests compile their own small programs, as users would.
foreach(name screen gomp heap io)
  add_folder_pytest(parallel.${name} test_${name}.py once)
endforeach()
