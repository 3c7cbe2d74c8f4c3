add_executable(out_of_core out_of_core.c)
target_link_libraries(out_of_core PRIVATE shallownn::shallownn m)

if(SHALLOWNN_TESTS)
  # The targets have a deviation of 0.9, and the last chunk is a short one.
  add_test(NAME examples/out_of_core COMMAND out_of_core rows.bin 100000)
  set_tests_properties(examples/out_of_core PROPERTIES
                       PASS_REGULAR_EXPRESSION "^learnt 100000 rows, RMSE 0\\.0[0-4][0-9]*\n$")
endif()
