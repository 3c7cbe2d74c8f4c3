/* The last stage of a predictor: what its scores mean. */
#pragma once

#include "runtime/interval.h"
#include "runtime/labels.h"

enum { NN__CLASSIFY, NN__REGRESS, NN__MULTILABEL, NN__N_TASKS };

/* A regression target y is learnt as (y - center) / scale. */
typedef struct nn__target_scaler {
    double *center, *scale;
} nn__target_scaler;

typedef struct nn__output_stage {
    int64_t task;
    nn__labels labels;         /* a classifier's */
    double calibration[2];     /* (a, b): a score s has the logit a s + b s |s| */
    nn__target_scaler targets; /* a regressor's, as are the intervals */
    nn__intervals intervals;
} nn__output_stage;

/* The stage that takes scores as they are. It copies the labels. */
nn__output_stage nn__output_create(nn__arena *arena, int64_t task, nn__labels labels,
                                   int64_t n_outputs);

nn__output_stage nn__output_copy(nn__arena *arena, const nn__output_stage *stage,
                                 int64_t n_outputs);

/* All but the intervals, which have a section of their own. */
void nn__output_archive(nn__archive *archive, nn__arena *arena, nn__output_stage *stage,
                        int64_t n_outputs);
