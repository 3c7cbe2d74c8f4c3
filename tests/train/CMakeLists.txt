target_link_libraries(test_train_linalg_lapack_failures PRIVATE test_specimens shallownn::blas)
foreach(routine dgesdd dgesvd dpotrf dsterf)
  target_link_options(test_train_linalg_lapack_failures PRIVATE LINKER:--wrap=LAPACKE_${routine}_work)
endforeach()
