/* The Extreme Learning Machine: a random hidden layer H, and output weights B that minimise
 * sum w |[1, h] B - y|^2 + ridge |B|^2. docs/numerics.md describes the routes to B. */
#pragma once

#include "train/job.h"

static inline bool nn__is_bounded(int64_t activation)
{
    return activation != NN__IDENTITY && activation != NN__RELU;
}

/* The smallest ridge to choose: below it, the rounding of the hidden values would be fitted. */
static inline double nn__elm_lowest_ridge(const nn__fitted *fitted)
{
    return (fitted->network.kernels->type == NN_F32 ? 1e-11 : 1e-16) * fitted->state.elm.weight;
}

/* Fails for a model that has no training state to go on from. */
nn_status nn__elm_require_state(const nn__fitted *fitted);

/* Turns normal equations that a Gram route left in the state into a factor. */
nn_status nn__elm_factorize_state(nn__fitted *fitted);

/* Whether nn__elm_update on these rows can fail only before it has changed anything, and so needs
 * no copy of the state. */
bool nn__elm_update_is_safe(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data);

/* Brings the output weights up to date with the state. */
nn_status nn__elm_solve(nn__job *job, nn__fitted *fitted);

/* Fails if the state or the output weights have overflowed. */
nn_status nn__elm_check_finite(const nn__fitted *fitted);

/* Sets the output layer from a row [bias, weights] for each output. */
void nn__elm_set_output(const nn__fitted *fitted, nn__grid solution);

nn_status nn__elm_rank(const nn__fitted *fitted, int64_t *rank);
