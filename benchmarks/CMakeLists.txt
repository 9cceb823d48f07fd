find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The tests run only these, and check no more than that the others compile.
add_subdirectory(findings)
if(PERFSCOPE_BUILD_TESTS)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# A program with perfscope header-only, as most users have it. A build of the tests only checks that
# these compile, so there they share the compiled library; bench_scopes stands for the other way.
function(add_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE perfscope::perfscope benchmark::benchmark)
  if(PERFSCOPE_BUILD_TESTS AND NOT name STREQUAL bench_scopes)
    target_link_libraries(${name} PRIVATE perfscope::compiled)
  endif()
endfunction()

add_library(annotated_library SHARED annotated_library.cpp)
target_link_libraries(annotated_library PRIVATE perfscope::perfscope)

add_executable(bench_no_runtime no_runtime.cpp)
target_link_libraries(bench_no_runtime PRIVATE perfscope::perfscope annotated_library benchmark::benchmark)

add_benchmark(bench_scopes scopes.cpp)
target_link_libraries(bench_scopes PRIVATE annotated_library)
perfscope_skip_tidy(bench_scopes)

if(NOT PERFSCOPE_BUILD_TESTS)  # They take long to compile, and the tests do not run them.
  target_compile_definitions(bench_scopes PRIVATE PERFSCOPE_CALL_SITES=3000)
endif()

add_executable(bench_scopes_compiled scopes.cpp)
target_link_libraries(bench_scopes_compiled PRIVATE
  perfscope::compiled annotated_library benchmark::benchmark)

# Apart, because a scope asks the OpenMP runtime for its level once that is linked.
add_benchmark(bench_openmp openmp.cpp)
target_link_libraries(bench_openmp PRIVATE OpenMP::OpenMP_CXX)

add_benchmark(bench_output output.cpp)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  perfscope_find_component(fortran)
  add_executable(bench_languages languages.cpp region.f90)
  target_link_libraries(bench_languages PRIVATE
    perfscope::caliper perfscope::compiled perfscope::fortran benchmark::benchmark)
endif()

add_benchmark(bench_footprint footprint.cpp)
target_compile_definitions(bench_footprint PRIVATE
  COMPILER="${CMAKE_CXX_COMPILER}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(calibration calibration.cpp)
target_link_libraries(calibration PRIVATE perfscope::compiled)
add_executable(bench_mpi_reduction mpi_reduction.cpp)
target_link_libraries(bench_mpi_reduction PRIVATE perfscope::compiled benchmark::benchmark)
if(TARGET perfscope::mpi)
  add_executable(bench_mpi_calls mpi_calls.cpp)
  target_link_libraries(bench_mpi_calls PRIVATE
    perfscope::compiled perfscope::mpi benchmark::benchmark)
endif()

if(TARGET perfscope_command)
  find_package(fmt REQUIRED)
  find_program(CALI_QUERY cali-query)
  add_executable(bench_command command.cpp)
  target_include_directories(bench_command PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(bench_command PRIVATE perfscope::compiled fmt::fmt)
  target_compile_definitions(bench_command PRIVATE PERFSCOPE="$<TARGET_FILE:perfscope_command>"
    $<$<BOOL:${CALI_QUERY}>:CALI_QUERY="${CALI_QUERY}">)
  add_dependencies(bench_command perfscope_command)
endif()

find_package(caliper QUIET)
if(caliper_FOUND)
  add_benchmark(bench_caliper peers/caliper.cpp)
  target_link_libraries(bench_caliper PRIVATE caliper)
endif()

find_package(Tracy QUIET)
if(Tracy_FOUND)
  add_benchmark(bench_tracy peers/tracy.cpp)
  target_link_libraries(bench_tracy PRIVATE Tracy::TracyClient)
endif()

add_benchmark(bench_gpu gpu.cpp)
if(TARGET perfscope_capture)
  add_executable(bench_capture capture.cpp)
  target_link_libraries(bench_capture PRIVATE perfscope_capture benchmark::benchmark)
endif()

perfscope_find_component(kokkos)
if(TARGET perfscope::kokkos)
  find_library(SPACE_TIME_STACK kp_space_time_stack)
  add_executable(bench_kokkos kokkos.cpp)
  target_link_libraries(bench_kokkos PRIVATE perfscope::kokkos perfscope::compiled benchmark::benchmark)
  target_compile_definitions(bench_kokkos PRIVATE PLUGIN="$<TARGET_FILE:perfscope_kokkos>"
    PEER="$<$<BOOL:${SPACE_TIME_STACK}>:${SPACE_TIME_STACK}>")
  add_dependencies(bench_kokkos perfscope_kokkos)
endif()

perfscope_find_component(papi)
if(TARGET perfscope::papi)
  add_executable(bench_papi papi.cpp)
  target_link_libraries(bench_papi PRIVATE perfscope::papi perfscope::compiled benchmark::benchmark)
endif()

perfscope_find_component(values)
if(TARGET perfscope::values)
  add_executable(bench_values values.cpp)
  target_link_libraries(bench_values PRIVATE perfscope::values perfscope::compiled benchmark::benchmark)
endif()

find_library(PERFSCOPE_LIBOMP libomp.so.5)
if(TARGET perfscope_gomp AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_executable(bench_gomp gomp.cpp)
  target_link_libraries(bench_gomp PRIVATE perfscope::compiled benchmark::benchmark OpenMP::OpenMP_CXX)
  target_compile_definitions(bench_gomp PRIVATE PLUGIN="$<TARGET_FILE:perfscope_gomp>")
  add_dependencies(bench_gomp perfscope_gomp)
endif()

if(TARGET perfscope::heap)
  add_executable(bench_heap heap.cpp)
  target_link_libraries(bench_heap PRIVATE perfscope::compiled perfscope::heap benchmark::benchmark)
endif()

if(TARGET perfscope_ompt AND PERFSCOPE_LIBOMP)
  add_executable(bench_ompt ompt.cpp)
  target_compile_options(bench_ompt PRIVATE ${OpenMP_CXX_FLAGS})
  target_link_libraries(bench_ompt PRIVATE perfscope::compiled benchmark::benchmark ${PERFSCOPE_LIBOMP})
  target_compile_definitions(bench_ompt PRIVATE PLUGIN="$<TARGET_FILE:perfscope_ompt>"
    PEER="$<$<TARGET_EXISTS:caliper>:$<TARGET_FILE:$<IF:$<TARGET_EXISTS:caliper>,caliper,bench_ompt>>>")
  add_dependencies(bench_ompt perfscope_ompt)
endif()
