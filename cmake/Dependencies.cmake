# Defines shallownn::blas: OpenBLAS, LAPACKE, threads and libm. The installed package runs this
# file too, for users of the static library.
if(TARGET shallownn::blas)
  return()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SHALLOWNN_OPENBLAS QUIET openblas)
pkg_check_modules(SHALLOWNN_LAPACKE QUIET lapacke)
if(NOT SHALLOWNN_OPENBLAS_FOUND)
  message(FATAL_ERROR "shallownn needs OpenBLAS: install libopenblas-dev (Debian, Ubuntu), "
                      "or add the folder of openblas.pc to PKG_CONFIG_PATH")
endif()
if(NOT SHALLOWNN_LAPACKE_FOUND)
  message(FATAL_ERROR "shallownn needs LAPACKE: install liblapacke-dev (Debian, Ubuntu), "
                      "or add the folder of lapacke.pc to PKG_CONFIG_PATH")
endif()

# Linking by name keeps the BLAS folder out of the RUNPATH, where it would override the host's
# choice of BLAS and can crash a NumPy that is imported later.
list(TRANSFORM SHALLOWNN_OPENBLAS_LIBRARY_DIRS PREPEND -L OUTPUT_VARIABLE shallownn_blas_folders)
add_library(shallownn::blas INTERFACE IMPORTED GLOBAL)
target_include_directories(shallownn::blas INTERFACE ${SHALLOWNN_OPENBLAS_INCLUDE_DIRS}
                                                     ${SHALLOWNN_LAPACKE_INCLUDE_DIRS})
target_link_libraries(shallownn::blas INTERFACE ${SHALLOWNN_LAPACKE_LDFLAGS}
                      ${shallownn_blas_folders} ${SHALLOWNN_OPENBLAS_LIBRARIES} Threads::Threads m)
