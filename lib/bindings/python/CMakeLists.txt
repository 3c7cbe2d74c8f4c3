# shallownn._core holds the whole library. On the stable ABI, one build serves Python 3.11 and later.
find_package(Python 3.11 COMPONENTS Interpreter Development.SABIModule)
if(NOT Python_FOUND)
  message(FATAL_ERROR "shallownn needs Python's headers: install python3-dev (Debian, Ubuntu)")
endif()

Python_add_library(shallownn_python MODULE USE_SABI 3.11 WITH_SOABI core/call.c core/keys.c
                   core/model.c core/module.c core/network.c core/train.c)
set_target_properties(shallownn_python PROPERTIES OUTPUT_NAME _core C_VISIBILITY_PRESET hidden)
target_link_libraries(shallownn_python PRIVATE shallownn::shallownn_static)
# Private nn_* symbols cannot be mixed up with those of another libshallownn in the process.
target_link_options(shallownn_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS shallownn_python DESTINATION shallownn)
