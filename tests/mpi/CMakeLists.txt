add_unit_test_sources(${CMAKE_CURRENT_SOURCE_DIR}/merge_test.cpp)
