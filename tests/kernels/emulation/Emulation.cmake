# Makes the library of this build run its AVX-512 and VNNI kernels on any CPU with AVX2. Their
# sources are compiled with no flags beyond AVX2's, against the headers in this folder.
get_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/lib/kernels PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "avx512|vnni")
foreach(target ${targets})
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX ^-mavx)
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${options} -mavx2 -mfma -Wno-psabi)
  if(target MATCHES vnni)
    target_compile_definitions(${target} PRIVATE EMULATE_VNNI)
  endif()
endforeach()

foreach(target ${targets} shallownn_predictor)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_LIST_DIR})
endforeach()
