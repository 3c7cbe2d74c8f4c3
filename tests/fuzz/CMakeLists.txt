add_library(test_specimens STATIC sample.c specimens.c)
target_link_libraries(test_specimens PUBLIC test_support)

add_library(fuzz_targets STATIC exercise.c model_file.c options.c)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(fuzz_targets PUBLIC test_specimens)
target_link_libraries(test_fuzz_mutations PRIVATE fuzz_targets)

add_executable(write_seeds write_seeds.c)
target_link_libraries(write_seeds PRIVATE fuzz_targets)

# run.sh configures such a build.
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  foreach(fuzzer fuzz_model_file fuzz_options)
    add_executable(${fuzzer} ${fuzzer}.c)
    target_link_libraries(${fuzzer} PRIVATE fuzz_targets)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
