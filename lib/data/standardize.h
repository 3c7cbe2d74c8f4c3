/* Chooses scalers from training rows. */
#pragma once

#include "base/team.h"
#include "data/dataset.h"
#include "data/scaler.h"

typedef struct nn__standardizing {
    bool centers; /* all but the columns that are mostly 0 */
    bool scales;  /* by the deviation of the values that are not wild; a constant column by 0 */
    bool limits;  /* hold wild values near the rest, for trainers that they would throw off */
} nn__standardizing;

/* Sets a scaler that starts as the identity, and data->is_sparse. This is also the check of x. */
nn_status nn__standardize_features(nn__arena *arena, nn__team *team, nn__dataset *data,
                                   nn__standardizing how, nn__scaler *scaler);

/* Sets each regression target's mean and deviation. */
nn_status nn__standardize_targets(nn__arena *arena, const nn__dataset *data,
                                  nn__target_scaler scaler);

/* A column that was constant has gain 0, so the rows so far read as 0 whatever gain it is given
 * later. This watches such columns in further rows, and gives one a gain once it has varied for a
 * while. `watch` holds two running sums for each column. */
nn_status nn__wake_columns(nn__arena *arena, const nn__dataset *data, nn__scaler *scaler,
                           double *watch);

/* Whether the rows may vary in a column that nn__wake_columns watches. */
bool nn__disturbs_constant_columns(const nn__dataset *data, const nn__scaler *scaler);
