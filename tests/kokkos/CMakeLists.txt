add_unit_test_sources(
  ${CMAKE_CURRENT_SOURCE_DIR}/ledger_test.cpp ${CMAKE_CURRENT_SOURCE_DIR}/sections_test.cpp)

perfscope_find_component(kokkos)
if(NOT TARGET perfscope::kokkos)
  add_skipped_test(kokkos "Kokkos is not installed")
  return()
endif()

# One object serves three programs, since Kokkos's headers are slow to compile.
add_library(kokkos_scenarios OBJECT scenarios.cpp)
target_link_libraries(kokkos_scenarios PUBLIC perfscope::kokkos)
target_compile_options(kokkos_scenarios PRIVATE -O0)

foreach(variant plain annotated in_process)
  add_executable(kokkos_${variant} ${variant}.cpp)
  target_link_libraries(kokkos_${variant} PRIVATE kokkos_scenarios perfscope::compiled)
  target_compile_options(kokkos_${variant} PRIVATE -O0)
endforeach()
if(TARGET simulated_cuda)
  target_link_libraries(kokkos_in_process PRIVATE simulated_cuda)
endif()
add_pytest(kokkos process)

find_package(MPI QUIET COMPONENTS CXX)
find_library(PERFSCOPE_BELOS trilinos_belostpetra)
if(PERFSCOPE_BELOS AND MPI_FOUND AND TARGET trilinos_kokkoscore AND PERFSCOPE_TEST_TRILINOS)
  add_executable(trilinos_cg trilinos_cg.cpp)
  set(parts belostpetra belos tpetra tpetraclassic kokkoskernels teuchoskokkoscompat
    teuchoskokkoscomm teuchosnumerics teuchoscomm teuchosparameterlist teuchoscore)
  list(TRANSFORM parts PREPEND trilinos_)
  target_link_libraries(trilinos_cg PRIVATE ${parts} perfscope::kokkos MPI::MPI_CXX)
  target_compile_options(trilinos_cg PRIVATE -O0)
endif()
