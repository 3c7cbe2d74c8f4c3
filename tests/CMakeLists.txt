pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(ZLIB REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC shallownn::shallownn_static PkgConfig::CMOCKA ZLIB::ZLIB
                                          Threads::Threads m)

# tests/FOLDER/test_NAME.c is the program test_FOLDER_NAME and the test FOLDER/NAME.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
list(FILTER sources EXCLUDE REGEX ^kernels/) # these use neither cmocka nor BLAS
foreach(source ${sources})
  string(REGEX REPLACE "test_(.*)\\.c" "\\1" name ${source})
  string(MAKE_C_IDENTIFIER test_${name} target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${target})
endforeach()

# What a folder needs beyond that.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
