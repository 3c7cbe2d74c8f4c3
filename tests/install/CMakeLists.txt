if(NOT SHALLOWNN_INSTALL OR CMAKE_C_FLAGS MATCHES -fsanitize)
  return()
endif()

foreach(check pkg_config_shared pkg_config_static find_package add_subdirectory shared_library
              static_library)
  add_test(NAME install/${check} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check}
                                         ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(install/${check} PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})
endforeach()
