add_unit_test_sources(
  ${CMAKE_CURRENT_SOURCE_DIR}/estimate_test.cpp ${CMAKE_CURRENT_SOURCE_DIR}/remedies_test.cpp)

# Sweeps against the vendors' own calculators. Each is skipped where its oracle is missing.
add_executable(occupancy_oracles cuda_oracle_test.cpp llvm_oracle_test.cpp)
target_link_libraries(occupancy_oracles PRIVATE perfscope::perfscope GTest::gtest_main)

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  target_include_directories(occupancy_oracles SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

find_program(PERFSCOPE_LLC llc-19)
if(PERFSCOPE_LLC)
  target_compile_definitions(occupancy_oracles PRIVATE PERFSCOPE_LLC="${PERFSCOPE_LLC}")
endif()

include(GoogleTest)
gtest_discover_tests(occupancy_oracles PROPERTIES LABELS once)
