cmake_minimum_required(VERSION 3.21)
include(../../cmake/LibraryFlags.cmake)

# This folder is also a project of its own, with the kernels alone, for a cross compiler.
if(NOT TARGET shallownn_static)
  project(shallownn_kernels C)
  enable_testing()
  add_compile_options(-std=c11 -Wall -Wextra -Wshadow -Werror)
  add_subdirectory(../../lib/kernels kernels)
  add_library(shallownn_static STATIC ../../lib/kernels/dispatch.c
              ../../lib/kernels/training/dispatch.c ${prediction_kernels} ${training_kernels})
elseif(SHALLOWNN_EMULATE)
  include(emulation/Emulation.cmake)
endif()

add_library(kernel_harness STATIC harness.c)
target_link_libraries(kernel_harness PUBLIC shallownn_static m)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "test_(.*)\\.c" "\\1" name ${source})
  add_executable(test_kernels_${name} ${source})
  target_link_libraries(test_kernels_${name} PRIVATE kernel_harness)
  add_test(NAME kernels/${name} COMMAND test_kernels_${name})
endforeach()

add_executable(list_isas list_isas.c)
target_link_libraries(list_isas PRIVATE shallownn_static m)
