add_executable(server server.c)
target_link_libraries(server PRIVATE shallownn::shallownn Threads::Threads)

add_executable(server_save_model save_model.c)
target_link_libraries(server_save_model PRIVATE shallownn::shallownn)

if(SHALLOWNN_TESTS)
  add_test(NAME examples/server COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
                                        $<TARGET_FILE:server> $<TARGET_FILE:server_save_model>)
endif()
