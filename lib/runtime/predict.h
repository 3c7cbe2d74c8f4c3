/* Prediction: rows go through a tile at a time, on as many threads as they are worth. */
#pragma once

#include "runtime/predictor.h"

typedef struct nn__prediction {
    enum { NN__PREDICTIONS, NN__SCORES, NN__PROBABILITIES, NN__HIDDEN, NN__INTERVALS } what;
    const nn_matrix *x;
    const nn_output *output;
    const nn_output *upper; /* for intervals, whose lower bounds are `output` */
    double level;
    int64_t threads;
} nn__prediction;

/* The views have been checked against the predictor. */
nn_status nn__predict(const nn__predictor *predictor, const nn__prediction *request);

/* `row` has one row. `label` and `scores`, which have the row's type, may be NULL. */
nn_status nn__predict_row(const nn__predictor *predictor, const nn_matrix *row, int64_t *label,
                          void *scores);
