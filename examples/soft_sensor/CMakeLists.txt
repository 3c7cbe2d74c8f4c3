add_executable(soft_sensor soft_sensor.c)
target_link_libraries(soft_sensor PRIVATE shallownn::shallownn m)

if(SHALLOWNN_TESTS)
  add_test(NAME examples/soft_sensor
           COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:soft_sensor>)
endif()
