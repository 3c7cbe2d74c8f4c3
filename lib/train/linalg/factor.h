/* Ways to make a triangular factor, and to solve with it. */
#pragma once

#include "kernels/training/training.h"
#include "runtime/factor.h"

/* The normal equations of A B = Y, which are quicker to sum than a factor but square its condition.
 */
typedef struct nn__gram {
    nn__grid sums; /* the upper triangle of A'A, and then A'Y */
    double *target_squares;
} nn__gram;

/* They take the room of a factor, and are allocated, copied and stored as one is. */
static inline nn__gram nn__gram_in(nn__factor storage)
{
    return (nn__gram){storage.grid, storage.residuals};
}

static inline nn__factor nn__gram_storage(const nn__gram *gram)
{
    return (nn__factor){gram->sums, gram->sums.rows, gram->target_squares};
}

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

/* The same from normal equations, by Cholesky. False if rounding has left them with no solution. */
bool nn__factor_from_gram(nn__factor *damped, const nn__gram *gram, double ridge,
                          int64_t first_damped);

/* An estimate of the smallest eigenvalue of R'R, which errs on the low side. */
nn_status nn__factor_smallest_eigenvalue(nn__arena *arena, const nn__factor *factor,
                                         double *eigenvalue);

/* Sets x to R^-1 z for one target. */
void nn__factor_solve(const nn__factor *factor, int64_t target, double *x);
