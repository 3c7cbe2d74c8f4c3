#include "kernels/isa_list.h"
#include "kernels/training/training.h"

#define DECLARE(name, base)                                                                        \
    extern const nn__training_kernels nn__training_##base##_f32, nn__training_##base##_f64;        \
    extern const nn__gram_kernel nn__gram8_##name##_f32;
#define ROW(name, base)                                                                            \
    {&nn__training_##base##_f32, &nn__training_##base##_f64, &nn__gram8_##name##_f32},

NN__FOR_EACH_ISA(DECLARE) // NOLINT(readability-redundant-declaration)

const nn__training_isa nn__training_isas[] = {NN__FOR_EACH_ISA(ROW)};
