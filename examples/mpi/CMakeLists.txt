find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  return()
endif()

add_executable(mpi_fit mpi_fit.c)
target_link_libraries(mpi_fit PRIVATE shallownn::shallownn MPI::MPI_C m)

if(SHALLOWNN_TESTS)
  add_test(NAME examples/mpi COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${MPIEXEC_EXECUTABLE}
                                     $<TARGET_FILE:mpi_fit>)
  set_tests_properties(examples/mpi PROPERTIES TIMEOUT 120)
endif()
