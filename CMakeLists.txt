cmake_minimum_required(VERSION 3.21)

# The header is the one place that states the version.
file(STRINGS include/shallownn/nn.h version_lines REGEX "^#define SHALLOWNN_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version "." version)
project(shallownn VERSION ${version} DESCRIPTION "Shallow neural networks: perceptron, MLP and ELM"
        LANGUAGES C)

option(SHALLOWNN_TESTS "Build the tests (needs cmocka)" OFF)
option(SHALLOWNN_EXAMPLES "Build the example programs" OFF)
option(SHALLOWNN_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SHALLOWNN_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${SHALLOWNN_WERROR}>:-Werror>)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
add_subdirectory(lib)

if(SHALLOWNN_INSTALL)
  include(cmake/Install.cmake)
endif()
if(SKBUILD)
  add_subdirectory(lib/bindings/python)
endif()
if(SHALLOWNN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SHALLOWNN_EXAMPLES)
  add_subdirectory(examples)
endif()
