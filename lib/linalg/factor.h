/* A least-squares problem A B = Y of any number of rows, kept as a triangular factor.
 *
 * With A = Q R, the factor is [R | Z], where Z = Q'Y, and the squared residual of each column of Y.
 * It stands for all the rows folded into it, to the accuracy of a QR of all of them at once. */
#pragma once

#include "linalg/grid.h"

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

/* Multiplies the weight of the rows so far by `keep`, and folds in up to NN__FOLD_ROWS rows of
 * [A | Y], which it overwrites. If `twin` is set it takes them too, from a copy that is made in
 * the room after them. */
void nn__factor_add_rows(nn__factor *factor, nn__factor *twin, double keep, nn__grid rows);

/* Fills an empty factor from fewer rows than unknowns, and leaves it no higher than they are. */
nn_status nn__factor_from_few_rows(nn__arena *arena, nn__factor *factor, nn__grid rows);

/* With this in hand, the next two cannot fail. */
nn__grid nn__factor_workspace(nn__arena *arena, const nn__factor *factor);

/* Folds in all the rows that `other` stands for. */
void nn__factor_add_factor(nn__factor *factor, nn__grid workspace, const nn__factor *other);

/* Sets `damped` to the problem `rows` plus ridge |B|^2 over the unknowns from `first_damped`. */
void nn__factor_damp(nn__factor *damped, nn__grid workspace, const nn__factor *rows, double ridge,
                     int64_t first_damped);

/* The same from normal equations, by Cholesky. `gram` holds [A'A | A'Y] and each y'y in the places
 * of a factor. False if rounding has left them with no solution. */
bool nn__factor_from_gram(nn__factor *damped, const nn__factor *gram, double ridge,
                          int64_t first_damped);

/* An estimate of the smallest eigenvalue of R'R, which errs on the low side. */
nn_status nn__factor_smallest_eigenvalue(nn__arena *arena, const nn__factor *factor,
                                         double *eigenvalue);

/* Sets each row of `solution` to R^-1 z for one target. */
void nn__factor_solve(const nn__factor *factor, nn__grid solution);

/* x = R^-1 x. */
void nn__factor_back_substitute(const nn__factor *factor, double *x);

/* Each row x becomes -x R^-1, whose squared length is x' (R'R)^-1 x. Columns past the unknowns are
 * overwritten. */
void nn__factor_whiten(const nn__factor *factor, nn__grid x);
