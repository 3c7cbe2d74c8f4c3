# Each kernel is written once, and compiled here for each instruction set and precision.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(instruction_sets portable avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(instruction_sets portable neon)
else()
  set(instruction_sets portable)
endif()
set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)

function(add_kernels isa bits)
  set(target shallownn_${isa}_f${bits})
  add_library(${target} OBJECT ${ARGN})
  target_compile_options(${target} PRIVATE ${flags_${isa}})
  target_compile_definitions(${target} PRIVATE ISA=${isa} REAL_BITS=${bits}
                                               ISA_HEADER="kernels/isa/${isa}.h")
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

set(real_sources activation.c copy.c loss.c optimizer.c perceptron.c product.c rows.c sparse.c
                 table.c)
foreach(isa ${instruction_sets})
  add_kernels(${isa} 32 ${real_sources} gram8.c)
  add_kernels(${isa} 64 ${real_sources} moments.c triangle.c)
endforeach()

# Extensions that add an 8-bit dot product change only the integer Gram matrix.
set(flags_avxvnni ${flags_avx2} -mavxvnni)
set(flags_avx512vnni ${flags_avx512} -mavx512vnni)
set(flags_neondot -march=armv8.2-a+dotprod)
if(avx2 IN_LIST instruction_sets)
  add_kernels(avxvnni 32 gram8.c)
  add_kernels(avx512vnni 32 gram8.c)
elseif(neon IN_LIST instruction_sets)
  add_kernels(neondot 32 gram8.c)
endif()

set(kernel_objects ${kernel_objects} PARENT_SCOPE)
