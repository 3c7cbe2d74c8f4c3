add_executable(predict_alone predict_alone.c ../fuzz/sample.c
                             ${PROJECT_SOURCE_DIR}/lib/api/no_training.c ${predictor_objects})
target_include_directories(predict_alone PRIVATE .. ${PROJECT_SOURCE_DIR}/include
                                                 ${PROJECT_SOURCE_DIR}/lib)
target_compile_definitions(predict_alone PRIVATE _GNU_SOURCE)
target_link_libraries(predict_alone PRIVATE Threads::Threads m)

file(GLOB files ../io/golden/*.snn)
list(FILTER files EXCLUDE REGEX "empty|deferred") # these cannot predict yet
list(TRANSFORM files REPLACE "\\.snn$" "")
add_test(NAME runtime/predict_alone COMMAND predict_alone ${files})
