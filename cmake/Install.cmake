include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shallownn)
install(TARGETS shallownn shallownn_static EXPORT shallownn)
install(DIRECTORY include/ TYPE INCLUDE)

install(EXPORT shallownn NAMESPACE shallownn:: FILE shallownnTargets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(shallownnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/shallownnConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/shallownnConfigVersion.cmake DESTINATION ${package_folder})

# Paths start from the file's own folder, so an install can be moved, or made with --prefix.
set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# A static gfortran needs libquadmath where there is one, and crashes at exit unless the linker is
# made to keep pthread_mutex_destroy.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libquadmath.a OUTPUT_VARIABLE quadmath)
set(static_libraries ${SHALLOWNN_LAPACKE_LDFLAGS} ${SHALLOWNN_OPENBLAS_STATIC_LDFLAGS})
if(IS_ABSOLUTE "${quadmath}")
  list(APPEND static_libraries -lquadmath)
endif()
list(APPEND static_libraries -lpthread -lm -Wl,-u,pthread_mutex_destroy)
list(JOIN static_libraries " " static_libraries)

configure_file(pkgconfig/shallownn.pc.in shallownn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shallownn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
