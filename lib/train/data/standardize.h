/* Chooses the scaling from training rows. */
#pragma once

#include "platform/team.h"
#include "runtime/encoder.h"
#include "train/data/dataset.h"

typedef struct nn__standardizing {
    bool centers;         /* all but the columns that are mostly 0 */
    bool scales;          /* by the deviation of the values that are no outliers */
    bool limits;          /* hold outliers near the rest, for learners that they would throw off */
    bool keeps_constants; /* give constant columns a gain, for weights that are given */
} nn__standardizing;

/* Sets an encoder that starts as the identity, and data->tiles. This is also the check of x. */
nn_status nn__standardize_features(nn__arena *arena, nn__team *team, nn__dataset *data,
                                   nn__standardizing how, nn__encoder *encoder);

/* Sets each regression target's mean and deviation. */
nn_status nn__standardize_targets(nn__arena *arena, const nn__dataset *data,
                                  nn__target_scaler scaler);

/* A column that was constant has gain 0, so the rows so far read as 0 whatever gain it is given
 * later. This gives one a gain once it has varied for a while. `variation` holds two running sums
 * for each column. */
nn_status nn__scale_varying_columns(nn__arena *arena, const nn__dataset *data, nn__encoder *encoder,
                                    double *variation);

/* Whether the rows may vary in a column that has been constant. */
bool nn__may_vary_constant_columns(const nn__dataset *data, const nn__encoder *encoder);
