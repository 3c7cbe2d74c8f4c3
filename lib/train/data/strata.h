/* Samples that hold every class, however rare. A row's stratum is its class, or the rarest of its
 * labels; a regression has only one. */
#pragma once

#include "train/data/dataset.h"

typedef struct nn__strata {
    int64_t count;
    double *label_counts; /* of a multilabel task */
    double *sizes;        /* in rows */
} nn__strata;

nn_status nn__find_strata(nn__arena *arena, const nn__dataset *data, nn__strata *strata);

int64_t nn__stratum_of(const nn__strata *strata, const nn__dataset *data, int64_t row);

/* Sets `sample` to `count` rows or a few more, in their order. A stratum that has them gives at
 * least `least_share`, up to 1, of an equal part. */
nn_status nn__sample_strata(nn__arena *arena, const nn__strata *strata, const nn__dataset *data,
                            int64_t count, double least_share, nn__random *random,
                            nn__dataset *sample);

/* For each stratum, how many of its rows one in the sample stands for. */
double *nn__sampling_weights(nn__arena *arena, const nn__strata *strata, const nn__dataset *sample);
