/* Chooses an ELM's ridges by held-out rows, and reports how well the fit does on them. */
#pragma once

#include "train/elm/holdout.h"

typedef struct nn__ridge_range {
    double lowest;
    double preferred, sacrifice; /* it goes up towards the first, for that share of the loss */
} nn__ridge_range;

/* Sets the state's ridge, and unless it classifies, the targets' ratios. Sets *wants_lower if an
 * error still falls at the lowest. */
nn_status nn__choose_ridges(nn__job *job, nn__fitted *fitted, const nn__holdout *holdout,
                            nn__ridge_range range, bool *wants_lower);

/* For the state's ridges, whose solution this is, sets the validation error and then the
 * calibration of a classifier or the unseen error of a regressor. Sets *loss to a figure by which
 * fits can be compared. */
nn_status nn__assess(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                     const nn__holdout *holdout, nn__grid solution, double *loss);
