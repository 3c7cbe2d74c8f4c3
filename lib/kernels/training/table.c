#include "kernels/training/declare.h"

const nn__training_kernels KERNEL(training) = {
    .loss = KERNEL(loss),
    .step = KERNEL(step),
    .perceptron = KERNEL(perceptron),
    .sparse_gradient = KERNEL(sparse_gradient),
    .gather_inputs = KERNEL(gather_inputs),
    .scatter_inputs = KERNEL(scatter_inputs),
    .sum_steps = KERNEL(sum_steps),
    .step_gradient = KERNEL(step_gradient),
    .gram = &KERNEL(gram),
#if REAL_BITS == 64
    .add_moments = KERNEL(add_moments),
    .rotate_in = KERNEL(rotate_in),
    .reflect_in = KERNEL(reflect_in),
    .leverages = KERNEL(leverages),
#else
    .meet_rows = KERNEL(meet_rows),
#endif
};
