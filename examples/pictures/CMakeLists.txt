add_library(pictures STATIC points.c svg.c)
target_link_libraries(pictures PUBLIC shallownn::shallownn m)

foreach(name moons perceptron xor)
  add_executable(draw_${name} ${name}.c)
  target_link_libraries(draw_${name} PRIVATE pictures)
  if(SHALLOWNN_TESTS)
    add_test(NAME examples/pictures/${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
                                                    ${name} $<TARGET_FILE:draw_${name}>)
  endif()
endforeach()
