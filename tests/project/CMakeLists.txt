set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(run ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} CFLAGS=${CMAKE_C_FLAGS} bash)

add_test(NAME project/include_order COMMAND ${run} ${here}/include_order.sh)
add_test(NAME project/documented_api COMMAND ${run} ${here}/documented_api.sh)
add_test(NAME project/snippets COMMAND ${run} ${here}/snippets.sh $<TARGET_FILE:shallownn>)

# The ABI is recorded from GCC's debug information.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(shallownn_predictor PRIVATE -g)
  target_compile_options(shallownn_learners PRIVATE -g)
  add_test(NAME project/abi COMMAND ${run} ${here}/abi.sh check $<TARGET_FILE:shallownn>)
  add_custom_target(record_abi ${run} ${here}/abi.sh record $<TARGET_FILE:shallownn> VERBATIM)
endif()
