/* A least-squares problem A B = Y of any number of rows, kept as a triangular factor.
 *
 * With A = Q R, the factor is [R | Z], where Z = Q'Y, and the squared residual of each column of Y.
 * It stands for all the rows folded into it, to the accuracy of a QR of all of them at once. */
#pragma once

#include "kernels/grid.h"
#include "runtime/archive.h"

typedef struct nn__factor {
    nn__grid grid;     /* a row and a column for each unknown, then a column for each target */
    int64_t height;    /* rows from here on are zero, and cost no memory */
    double *residuals; /* one for each target */
} nn__factor;

static inline int64_t nn__factor_targets(const nn__factor *factor)
{
    return factor->grid.cols - factor->grid.rows;
}

nn__factor nn__factor_create(nn__arena *arena, int64_t n_unknowns, int64_t n_targets);
nn__factor nn__factor_copy(nn__arena *arena, const nn__factor *factor);
void nn__factor_assign(nn__factor *target, const nn__factor *source);

/* A reader refuses a height below `least_height`. */
void nn__factor_archive(nn__archive *archive, nn__arena *arena, int64_t n_unknowns,
                        int64_t n_targets, int64_t least_height, nn__factor *factor);

/* x = R^-1 x. */
static inline void nn__factor_back_substitute(const nn__factor *factor, double *x)
{
    nn__kernels_for(NN_F64)->solve(factor->grid.values, factor->grid.stride, factor->grid.rows, x);
}

/* Each row x becomes -x R^-1, whose squared length is x' (R'R)^-1 x. Columns past the unknowns are
 * overwritten. */
static inline void nn__factor_whiten(const nn__factor *factor, nn__grid x)
{
    const nn__grid r = factor->grid;
    nn__kernels_for(NN_F64)->whiten(r.values, r.stride, r.rows, x.values, x.stride, x.rows);
}
