/* LAPACK's decompositions. Results and workspace come from `arena`. */
#pragma once

#include "kernels/grid.h"
#include "platform/team.h"

/* A = left' diag(values) right, for A with no more rows than columns. The values decrease, and
 * `left` and `right` have a row for each. */
typedef struct nn__svd {
    double *values;
    nn__grid left, right;
} nn__svd;

/* Of A with each column times `column_scales`, if that is set. */
nn_status nn__svd_compute(nn__arena *arena, nn__grid a, const double *column_scales, nn__svd *svd);

/* A = Q T Q', where T is tridiagonal and Q is kept as reflectors. */
typedef struct nn__tridiagonal {
    double *diagonal, *off_diagonal;
    nn__grid reflectors;
    double *tau;
} nn__tridiagonal;

/* Reads the upper triangle of the symmetric A, and overwrites it with the reflectors. */
nn_status nn__tridiagonalize(nn__arena *arena, nn__grid a, nn__tridiagonal *result);

/* X = X Q. */
nn_status nn__tridiagonal_project(nn__arena *arena, nn__team *team, const nn__tridiagonal *t,
                                  nn__grid x);

/* Replaces the diagonal by the eigenvalues. */
nn_status nn__tridiagonal_eigenvalues(nn__tridiagonal *t);

/* C = A B, by our own kernel: OpenBLAS's threads would fight the team's for the cores. It writes
 * whole vectors, so C's columns are whole panels, or the last of its grid. */
void nn__grid_multiply(nn__team *team, nn__grid a, nn__grid b, nn__grid c);

nn__grid nn__grid_transposed(nn__arena *arena, nn__grid a);

/* Fails unless every value is finite. LAPACK can hang on others, or return them as results. */
nn_status nn__grid_check_finite(nn__grid grid);
