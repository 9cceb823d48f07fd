# Programs for the tests in tests/process.

add_executable(scenarios scenarios.cpp)
target_link_libraries(scenarios PRIVATE perfscope::perfscope)

add_executable(scope_in_allocator scope_in_allocator.cpp)
target_link_libraries(scope_in_allocator PRIVATE perfscope::compiled)

foreach(name endings extensions survival stress)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE perfscope::compiled)
  target_compile_options(${name} PRIVATE -O0)
endforeach()
set_target_properties(survival PROPERTIES CXX_STANDARD 20)
add_dependencies(threaded_tests stress)
add_test(NAME stress COMMAND stress 1 1 100000)
set_tests_properties(stress PROPERTIES LABELS unit)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(linked_library SHARED library.cpp)
target_link_libraries(linked_library PRIVATE perfscope::perfscope)
target_compile_definitions(linked_library PRIVATE LIBRARY=linked)

foreach(name first second)
  add_library(${name}_module MODULE library.cpp)
  target_link_libraries(${name}_module PRIVATE perfscope::compiled)
  target_compile_definitions(${name}_module PRIVATE LIBRARY=${name})
endforeach()
perfscope_skip_tidy(second_module)

add_executable(annotated_loader loader.cpp)
target_link_libraries(annotated_loader PRIVATE perfscope::compiled linked_library)
target_compile_definitions(annotated_loader PRIVATE ANNOTATED)

add_executable(plain_loader loader.cpp)
target_link_libraries(plain_loader PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
