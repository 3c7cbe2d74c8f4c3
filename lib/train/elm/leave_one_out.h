/* Leave-one-out errors with no refitting: a row's is its residual divided by 1 - leverage.
 * Each is exact, and where rows are many a sample of them is enough. */
#pragma once

#include "train/elm/basis.h"

/* The rows that are left out, one at a time. */
typedef struct nn__loo_sample {
    const nn__dataset *data;
    const nn__basis *basis;
    nn__grid coordinates; /* of the sampled rows, times their root weights */
    nn__grid targets;
    double *root_weights; /* 0 for a row that does not count */
} nn__loo_sample;

nn_status nn__loo_sample_create(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                                const nn__basis *basis, nn__loo_sample *loo);

/* The ridge of least error, from `lowest` up. Sets *wants_lower if the error still falls there. */
nn_status nn__choose_ridge(nn__job *job, const nn__fitted *fitted, const nn__loo_sample *loo,
                           double lowest, double *ridge, bool *wants_lower);

/* For the state's ridge, whose solution this is, sets the validation error and then the calibration
 * of a classifier or the unseen error of a regressor. */
nn_status nn__assess(nn__job *job, nn__fitted *fitted, const nn__loo_sample *loo,
                     nn__grid solution);
