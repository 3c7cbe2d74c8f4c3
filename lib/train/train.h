/* What nn_fit and nn_partial_fit share. */
#pragma once

#include "train/data/growth.h"
#include "train/learner.h"

int32_t nn__choose_precision(const nn__job *job, const nn__dataset *data);

/* Builds job->fitted from the rows alone. */
nn_status nn__fit_afresh(nn__job *job, nn__dataset *data, int32_t precision);

/* Opens rows that go on from the model's predictor, and fails unless their shape and the options
 * suit it. */
nn_status nn__open_further_rows(nn__job *job, const nn_matrix *x, const nn_matrix *y,
                                const nn__weighting *weighting, nn__dataset *data);

/* Checks the values of further rows, and finds what they add to the encoder. */
nn_status nn__plan_for(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                       nn__growth *growth);

/* Gives a copy of a predictor what those rows need of it: a learner, new classes, and new inputs.
 * Sets their kind of tile. */
nn_status nn__make_room_for(nn__job *job, nn__fitted *fitted, const nn__growth *growth,
                            nn__dataset *data);
