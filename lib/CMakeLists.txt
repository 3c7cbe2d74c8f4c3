include(../cmake/LibraryFlags.cmake)
add_subdirectory(kernels)

# What loads a model and predicts. It links with api/no_training.c in place of the rest.
file(GLOB sources CONFIGURE_DEPENDS base/*.c platform/*.c runtime/*.c export/*.c api/*.c)
list(FILTER sources EXCLUDE REGEX "api/(train|no_training)\\.c")
add_library(shallownn_predictor OBJECT ${sources} kernels/dispatch.c)
set(predictor_objects $<TARGET_OBJECTS:shallownn_predictor> ${prediction_kernels})
set(predictor_objects ${predictor_objects} PARENT_SCOPE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS train/*.c)
add_library(shallownn_learners OBJECT ${sources} api/train.c kernels/training/dispatch.c)
target_link_libraries(shallownn_learners PRIVATE shallownn::blas)
set(objects ${predictor_objects} $<TARGET_OBJECTS:shallownn_learners> ${training_kernels})

add_library(shallownn SHARED ${objects})
add_library(shallownn_static STATIC ${objects})
foreach(target shallownn shallownn_static)
  add_library(shallownn::${target} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME shallownn)
  target_link_libraries(${target} PRIVATE shallownn::blas)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# nodelete: after a dlclose, OpenBLAS's idle threads would run in unmapped code.
set_target_properties(shallownn PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(shallownn PRIVATE LINKER:-z,nodelete)

# clang-tidy reads a file once for each command that compiles it. Two for each kernel will do.
get_property(repeats DIRECTORY kernels PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER repeats EXCLUDE REGEX "portable_f64|(avx2|neon)_f32|_i8")
set_target_properties(${repeats} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
