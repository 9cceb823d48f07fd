find_package(GTest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Python REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_custom_target(threaded_tests)  # What runs under TSan.

# Unity builds, because most of a test file's compile time is GoogleTest's headers.
function(add_gtest name label)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE perfscope::compiled GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(label STREQUAL unit)
    add_dependencies(threaded_tests ${name})
  endif()
  gtest_discover_tests(${name} TEST_PREFIX ${name}. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label})
endfunction()

function(add_unit_test_sources)
  target_sources(unit_tests PRIVATE ${ARGN})
endfunction()

add_gtest(unit_tests unit
  unit/boxed_test.cpp
  unit/concurrency_test.cpp
  unit/config_test.cpp
  unit/imbalance_test.cpp
  unit/measure_test.cpp
  unit/misuse_test.cpp
  unit/evidence_test.cpp
  unit/sampling_test.cpp
  unit/timeline_test.cpp
  unit/model_test.cpp
  unit/names_test.cpp
  unit/no_scope_test.cpp
  unit/overlap_test.cpp
  unit/scope_test.cpp
  unit/statistics_test.cpp
  unit/text_report_test.cpp)
target_link_libraries(unit_tests PRIVATE perfscope_presenter)

# Tests that run whole programs. Those labelled "once" do not depend on this build's flags.
function(add_pytest name label)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider
    ${PROJECT_SOURCE_DIR}/tests/process/test_${name}.py)
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

# One in the current folder, which may use the helpers of tests/process and tests/tools.
function(add_folder_pytest name file label)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider -p conftest
    ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT
    "BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/process:${PROJECT_SOURCE_DIR}/tests/tools;${ARGN}")
endfunction()

add_pytest(endings process)
add_pytest(formats process)
add_pytest(lifetime process)
add_pytest(modules process)
add_pytest(outputs process)
add_pytest(survival process)
add_pytest(timeline process)
add_pytest(builds once)
add_pytest(caliper once)
add_pytest(docs once)
add_pytest(flow once)
add_pytest(headers once)
add_pytest(install once)
add_pytest(languages once)
add_pytest(light once)
add_pytest(nvtx once)
add_pytest(reference once)
add_pytest(frameworks once)

# Shows in the results that a test could not be built here.
function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

add_subdirectory(findings)
add_subdirectory(gpu)
add_subdirectory(golden)
add_subdirectory(kokkos)
add_subdirectory(mpi)
add_subdirectory(occupancy)
add_subdirectory(openmp)
add_subdirectory(papi)
add_subdirectory(parallel)
add_subdirectory(programs)
add_subdirectory(stacks)
add_subdirectory(testing)
add_subdirectory(tune)
if(PERFSCOPE_BUILD_COMMAND)
  add_subdirectory(kernel)
  add_subdirectory(tools)
endif()

add_subdirectory(headers)
