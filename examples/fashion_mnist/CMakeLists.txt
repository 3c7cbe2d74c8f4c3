find_package(ZLIB REQUIRED)
add_executable(fashion_mnist fashion_mnist.c)
target_link_libraries(fashion_mnist PRIVATE shallownn::shallownn ZLIB::ZLIB)

if(SHALLOWNN_TESTS)
  add_test(NAME examples/fashion_mnist
           COMMAND bash -o pipefail -c [["$0" | awk -f "$1"]] $<TARGET_FILE:fashion_mnist>
                   ${CMAKE_CURRENT_SOURCE_DIR}/check.awk)
endif()
