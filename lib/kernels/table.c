/* The table of one instruction set and precision. */
#include "kernels/vector.h"

const nn__kernels KERNEL(kernels) = {
    .type = BY_PRECISION(NN_F32, NN_F64),
    .size = sizeof(real),
    .panel = PANEL,
    .convert = KERNEL(convert),
    .look_up = KERNEL(look_up),
    .transpose = KERNEL(transpose),
    .multiply = KERNEL(multiply),
    .activate = KERNEL(activate),
    .best_columns = KERNEL(best_columns),
    .probabilities = KERNEL(probabilities),
    .sparse_rows = KERNEL(sparse_rows),
    .sparse_units = KERNEL(sparse_units),
    .sparse_both = KERNEL(sparse_both),
    .convert_transposed = KERNEL(convert_transposed),
    .dense_transposed = KERNEL(dense_transposed),
    .sparse_transposed = KERNEL(sparse_transposed),
    .best_transposed = KERNEL(best_transposed),
    .probabilities_transposed = KERNEL(probabilities_transposed),
    .are_finite = KERNEL(are_finite),
#if REAL_BITS == 64
    .solve = KERNEL(solve),
    .whiten = KERNEL(whiten),
#endif
};
