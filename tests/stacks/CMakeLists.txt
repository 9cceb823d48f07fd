add_unit_test_sources(${CMAKE_CURRENT_SOURCE_DIR}/frames_test.cpp)

if(NOT TARGET perfscope_stacks OR NOT TARGET perfscope_symbols OR NOT PERFSCOPE_BUILD_COMMAND)
  add_skipped_test(stacks "it needs libunwind, elfutils, the command, and a build with no sanitizer")
endif()

# As users build theirs: optimised, with no frame pointers, and with only the light header.
add_compile_options(-O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls)
foreach(name sampled disturbed)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE perfscope::perfscope)
endforeach()
foreach(name one other)
  add_library(sampled_${name} MODULE library.cpp)
  target_compile_definitions(sampled_${name} PRIVATE FUNCTION=in_${name})
endforeach()
perfscope_skip_tidy(sampled_other)

if(TARGET perfscope_stacks AND TARGET perfscope_symbols AND PERFSCOPE_BUILD_COMMAND)
  foreach(name sampling harmless functions)
    add_folder_pytest(stacks.${name} test_${name}.py once)
  endforeach()
  # On a shared core a timer gives too few samples to tell functions apart.
  set_tests_properties(stacks.sampling stacks.harmless PROPERTIES RUN_SERIAL ON)
else()
  set_target_properties(sampled disturbed sampled_one sampled_other PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
