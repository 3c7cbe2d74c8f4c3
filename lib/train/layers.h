/* The layers of a learner that changes its weights step by step. */
#pragma once

#include "train/learner.h"

/* Gives the predictor dense layers of zeros: the hidden ones, and the output layer. */
nn_status nn__create_layers(const nn__job *job, nn__fitted *fitted, const nn__sizes *hidden,
                            int64_t n_outputs);

/* Overwrites the first layers with those that the caller set. */
nn_status nn__adopt_given_layers(nn__job *job, const nn__fitted *fitted);

/* Layers that a learner keeps in the shapes of the predictor's. */
void nn__archive_like_layers(nn__archive *archive, nn__fitted *fitted, nn__layer **layers);

/* Fails with NN_ERROR_DIVERGED unless the weights are of a sane size. */
nn_status nn__check_weights_sane(const nn__predictor *predictor, double learning_rate);
nn_status nn__fail_diverged(double learning_rate);
