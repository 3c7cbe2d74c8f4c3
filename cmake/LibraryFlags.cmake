# How the sources under lib/ are compiled, in the folder that includes this file and those below it.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
include_directories(${CMAKE_CURRENT_LIST_DIR}/../lib ${CMAKE_CURRENT_LIST_DIR}/../include)
add_compile_definitions(_GNU_SOURCE)
# Products are fused only where the source says so, which keeps a row's result the same on every
# path. The library is optimised even inside a project that names no build type.
add_compile_options(-Wstrict-prototypes -Wmissing-prototypes -Wvla -ffp-contract=off
                    -fno-math-errno $<$<CONFIG:>:-O3>)
# GCC 12 can move a vector through an MMX register, and leave the host's long doubles broken.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64")
  add_compile_options(-mno-mmx)
endif()
