/* The layers of a learner that changes its weights step by step. */
#pragma once

#include "train/learner.h"

/* Gives the predictor layers of zeros: each member's hidden ones, and the output layer. */
nn_status nn__create_layers(const nn__job *job, nn__fitted *fitted, const nn__sizes *hidden,
                            int64_t n_outputs);

/* Overwrites the first layers with those that the caller set. */
nn_status nn__adopt_given_layers(nn__job *job, const nn__fitted *fitted);

/* Dense layers that a learner keeps, which a reader gives the shapes of `like`. */
void nn__archive_like(nn__archive *archive, nn__arena *arena, const nn__layer *like, int64_t count,
                      nn__layer **layers);

/* Fails with NN_ERROR_DIVERGED unless the weights are of a sane size. */
nn_status nn__check_weights_sane(const nn__predictor *predictor, double learning_rate);
nn_status nn__fail_diverged(double learning_rate);
