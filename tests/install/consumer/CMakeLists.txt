# A user's project. It takes the library from an install, or from the sources in SHALLOWNN_SOURCE.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)
enable_testing()

if(SHALLOWNN_SOURCE)
  add_subdirectory(${SHALLOWNN_SOURCE} shallownn)
else()
  find_package(shallownn 1 REQUIRED)
endif()

foreach(library shallownn shallownn_static)
  foreach(language c cpp)
    add_executable(${language}_${library} main.${language})
    target_link_libraries(${language}_${library} PRIVATE shallownn::${library})
    add_test(NAME ${language}_${library} COMMAND ${language}_${library})
  endforeach()
endforeach()
