/* Coordinates in which an ELM's normal equations are T c = r with T tridiagonal, so that any ridge
 * is solved for in linear time. Where the bias is free, the problem is first centred. */
#pragma once

#include "train/elm/elm.h"
#include "train/linalg/decompose.h"

typedef struct nn__basis {
    enum { NN__SINGULAR_BASIS, NN__TRIDIAGONAL_BASIS, NN__DAMPED_BASIS } kind;
    int64_t size;
    double *diagonal, *off_diagonal; /* of T; the second is NULL if T is diagonal */
    nn__grid right_sides;            /* a row r for each target */
    double *means, *target_means;    /* of [1, H] and of Y if the problem is centred, or NULL */
    double weight;

    /* By the kind, one of these maps hidden values to coordinates. */
    nn__grid singular_vectors;
    nn__tridiagonal reflections;
    const nn__factor *damped;

    double *unexplained; /* with singular vectors: each target's squared error at ridge 0 */
} nn__basis;

/* By LAPACK's SVD of the factor, keeping the singular values above 1e-15 of the largest. */
nn_status nn__basis_from_factor(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis);

/* From the Gram sums. */
nn_status nn__basis_from_gram(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis);

/* From the damped factor. T is the identity, and holds the ridge already. */
nn_status nn__basis_from_damped(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis);

/* A copy that can solve, but no longer project. */
nn__basis nn__basis_copy_solver(nn__arena *arena, const nn__basis *basis);

/* Sets `coordinates` to those of design rows, which it overwrites. */
nn_status nn__basis_project(nn__arena *arena, nn__team *team, const nn__basis *basis, nn__grid rows,
                            int64_t n_unknowns, nn__grid *coordinates);

/* The pseudo-inverse solution, damped as s / (s^2 + ridge), from singular vectors. It has a row
 * [bias, weights] for each target, whose ridge is multiplied by `ratios` if they are set. */
nn_status nn__basis_solve(nn__arena *arena, const nn__basis *basis, double ridge,
                          const double *ratios, nn__grid solution);
