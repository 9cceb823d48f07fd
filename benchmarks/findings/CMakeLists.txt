# check.py runs these.
add_executable(planted_host host.cpp)
target_link_libraries(planted_host PRIVATE perfscope::compiled OpenMP::OpenMP_CXX)

add_executable(planted_unoptimised host.cpp)
target_link_libraries(planted_unoptimised PRIVATE perfscope::compiled OpenMP::OpenMP_CXX)
target_compile_options(planted_unoptimised PRIVATE -O0)
perfscope_skip_tidy(planted_unoptimised)

if(TARGET simulated_cuda AND TARGET perfscope::values)
  add_executable(planted_gpu gpu.cpp)
  target_include_directories(planted_gpu PRIVATE ${PROJECT_SOURCE_DIR}/tests/gpu)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  target_link_libraries(planted_gpu PRIVATE perfscope::compiled perfscope::values simulated_cuda)
  add_pytest(planted once)
endif()

if(TARGET perfscope::mpi)
  add_executable(planted_mpi mpi.cpp)
  target_link_libraries(planted_mpi PRIVATE perfscope::mpi perfscope::compiled)
endif()
