find_package(OpenMP COMPONENTS CXX)
if(OpenMP_FOUND)
  add_executable(blackscholes main.cpp)
  target_link_libraries(blackscholes PRIVATE perfscope::perfscope OpenMP::OpenMP_CXX)
else()
  message(STATUS "Skipping the Black-Scholes example: no OpenMP (for clang, install libomp-dev)")
endif()

foreach(vendor IN LISTS perfscope_gpu_compilers)
  perfscope_add_gpu_program(blackscholes_${vendor} ${vendor} gpu.cu)
endforeach()

if(TARGET perfscope::kokkos)
  add_executable(blackscholes_kokkos kokkos.cpp)
  target_link_libraries(blackscholes_kokkos PRIVATE perfscope::kokkos perfscope::compiled)
endif()

if(OpenMP_FOUND AND PERFSCOPE_BUILD_TESTS AND PERFSCOPE_BUILD_BENCHMARKS)
  find_package(GTest REQUIRED)
  add_executable(blackscholes_test test.cpp)
  target_link_libraries(blackscholes_test PRIVATE
    perfscope::compiled OpenMP::OpenMP_CXX GTest::gtest_main)

  find_package(benchmark REQUIRED)
  add_executable(blackscholes_benchmark benchmark.cpp)
  target_link_libraries(blackscholes_benchmark PRIVATE
    perfscope::compiled OpenMP::OpenMP_CXX benchmark::benchmark)
endif()

if(TARGET perfscope::mpi)
  add_executable(blackscholes_mpi mpi.cpp)
  target_link_libraries(blackscholes_mpi PRIVATE perfscope::compiled perfscope::mpi)
endif()
