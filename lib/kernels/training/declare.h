/* The training kernels of one instruction set and precision. */
#pragma once

#include "kernels/training/training.h"
#include "kernels/vector.h"

DECLARE(nn__training_kernels, loss);
DECLARE(nn__training_kernels, step);
DECLARE(nn__training_kernels, perceptron);
DECLARE(nn__training_kernels, sparse_gradient);
DECLARE(nn__training_kernels, add_moments);
DECLARE(nn__training_kernels, rotate_in);
DECLARE(nn__training_kernels, reflect_in);
DECLARE(nn__training_kernels, leverages);

DECLARE(nn__training_kernels, gather_inputs);
DECLARE(nn__training_kernels, scatter_inputs);
DECLARE(nn__training_kernels, sum_steps);
DECLARE(nn__training_kernels, step_gradient);
DECLARE(nn__training_kernels, meet_rows);
extern const nn__gram_kernel KERNEL(gram);
