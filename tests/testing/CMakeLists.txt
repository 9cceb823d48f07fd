find_package(benchmark REQUIRED)

add_gtest(testing_tests testing
  benchmark_test.cpp comparisons_test.cpp gtest_test.cpp rounds_test.cpp statistics_test.cpp
  stopwatch_test.cpp subject_test.cpp whole_api_test.cpp)
target_link_libraries(testing_tests PRIVATE benchmark::benchmark)
if(TARGET simulated_hip)
  target_sources(testing_tests PRIVATE backend_test.cpp)
  target_link_libraries(testing_tests PRIVATE simulated_hip)
else()
  add_skipped_test(checks_on_backend "the hip headers are not installed")
endif()

# The Speed tests depend on the machine, so they are for running by hand.
if(PERFSCOPE_BUILD_BENCHMARKS)
  add_test(NAME blackscholes_test COMMAND blackscholes_test --gtest_filter=Work.*)
  add_test(NAME blackscholes_benchmark COMMAND blackscholes_benchmark --benchmark_min_time=0.01)
  set_tests_properties(blackscholes_benchmark PROPERTIES
    PASS_REGULAR_EXPRESSION "price_with_openmp/price batch=")
endif()
