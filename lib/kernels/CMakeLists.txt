# Each kernel is written once, and compiled here for each instruction set and precision.
set(flags_avx2 -mavx2 -mfma)
set(flags_avxvnni ${flags_avx2} -mavxvnni)
set(flags_avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
set(flags_avx512vnni ${flags_avx512} -mavx512vnni)
set(flags_neondot -march=armv8.2-a+dotprod)

# `part` is the list that gets the objects: prediction_kernels or training_kernels.
macro(add_kernels part name isa header definitions)
  set(target shallownn_${part}_${isa}_${name})
  add_library(${target} OBJECT ${ARGN})
  target_compile_options(${target} PRIVATE ${flags_${isa}})
  target_compile_definitions(${target} PRIVATE ISA=${isa} ISA_HEADER="kernels/isa/${header}.h"
                                               ${definitions})
  list(APPEND ${part}_kernels $<TARGET_OBJECTS:${target}>)
endmacro()

# The arguments after `isa` are its extensions with an 8-bit dot product.
macro(add_instruction_set isa)
  set(sources activation.c lookup.c product.c scores.c sparse.c table.c transpose.c transposed.c)
  add_kernels(prediction f32 ${isa} ${isa} REAL_BITS=32 ${sources})
  add_kernels(prediction f64 ${isa} ${isa} REAL_BITS=64 ${sources} convert.c triangle.c)

  set(sources training/gram.c training/inputs.c training/loss.c training/optimizer.c
              training/perceptron.c training/table.c)
  add_kernels(training f32 ${isa} ${isa} REAL_BITS=32 ${sources} training/neighbours.c)
  add_kernels(training f64 ${isa} ${isa} REAL_BITS=64 ${sources} training/householder.c
              training/moments.c training/rotation.c)
  foreach(variant ${isa} ${ARGN})
    add_kernels(training i8 ${variant} ${isa} "REAL_BITS=32;GRAM8" training/gram.c)
  endforeach()
endmacro()

add_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  add_instruction_set(avx2 avxvnni)
  add_instruction_set(avx512 avx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon neondot)
endif()

set(prediction_kernels ${prediction_kernels} PARENT_SCOPE)
set(training_kernels ${training_kernels} PARENT_SCOPE)
