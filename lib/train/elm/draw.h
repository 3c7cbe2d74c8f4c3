#pragma once

#include "train/learner.h"

/* Draws units for the scaled features: a list of weights for each, from `arena`, and a bias. */
nn_status nn__draw_units(nn__arena *arena, nn__fitted *fitted, const nn__dataset *data,
                         int64_t n_units, nn__sparse *units, double *biases);
