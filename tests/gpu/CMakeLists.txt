perfscope_find_component(cuda)
perfscope_find_component(hip)
find_package(CUDAToolkit QUIET)
add_subdirectory(simulator)

add_unit_test_sources(${CMAKE_CURRENT_SOURCE_DIR}/busy_time_test.cpp)

foreach(vendor cuda hip)
  if(NOT TARGET simulated_${vendor})
    add_skipped_test(${vendor}_tests "the ${vendor} headers are not installed")
    continue()
  endif()
  add_gtest(${vendor}_tests unit
    capture_test.cpp errors_test.cpp launch_test.cpp lifetime_test.cpp timing_test.cpp
    simulator/simulator_test.cpp)
  target_link_libraries(${vendor}_tests PRIVATE simulated_${vendor})

  # The same function again, as files with other macros compile it.
  string(TOUPPER ${vendor}_API_PER_THREAD_DEFAULT_STREAM per_thread_macro)
  foreach(variant per_thread disabled)
    add_library(${vendor}_${variant} OBJECT other_file.cpp)
    target_link_libraries(${vendor}_${variant} PRIVATE perfscope::compiled simulated_${vendor})
    target_compile_definitions(${vendor}_${variant} PRIVATE ENTRY=launch_${variant})
    target_link_libraries(${vendor}_tests PRIVATE ${vendor}_${variant})
  endforeach()
  target_compile_definitions(${vendor}_per_thread PRIVATE ${per_thread_macro})
  target_compile_definitions(${vendor}_disabled PRIVATE PERFSCOPE_DISABLE)
endforeach()
if(TARGET cuda_tests AND TARGET hip_tests)  # clang-tidy has seen the same source already.
  set_target_properties(hip_tests hip_disabled PROPERTIES CXX_CLANG_TIDY "")
endif()

# Programs from the real compilers, on the real runtimes and on the simulator.
foreach(vendor IN LISTS perfscope_gpu_compilers)
  perfscope_add_gpu_program(whole_api_${vendor} ${vendor} whole_api.cu -UPERFSCOPE_COMPILED)
  foreach(program blackscholes whole_api)
    get_target_property(object ${program}_${vendor} GPU_OBJECT)
    set_source_files_properties(${object} PROPERTIES GENERATED ON)
    add_executable(simulated_${program}_${vendor} ${object} ${program}_device.cpp)
    add_dependencies(simulated_${program}_${vendor} ${program}_${vendor})
    target_link_libraries(simulated_${program}_${vendor} PRIVATE perfscope::compiled simulated_${vendor})
  endforeach()
endforeach()
if(cuda IN_LIST perfscope_gpu_compilers AND TARGET CUDA::cupti)
  perfscope_add_gpu_program(gpu_check cuda check/main.cu)
  target_link_libraries(gpu_check PRIVATE CUDA::cupti)
endif()
add_pytest(gpu once)
