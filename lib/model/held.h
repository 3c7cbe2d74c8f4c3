/* The first rows of a stream, which it keeps until it has enough to fix its scaler. They are CSR,
 * so that they take room in proportion to their non-zeros. */
#pragma once

#include "data/dataset.h"

typedef struct nn__held {
    nn__arena arena;
    int64_t n_rows, n_rows_at_refit;
    int64_t row_capacity, value_capacity;
    int64_t *row_starts, *columns;
    double *values, *weights;
    void *targets; /* int64_t labels, or a row of doubles */
    int64_t n_targets;
} nn__held;

/* Makes room for this many rows and values in all. On failure the rows are as they were. */
nn_status nn__held_reserve(nn__held *held, int64_t n_targets, int64_t n_rows, int64_t n_values);

/* Adds the rows whose weight is not 0. Setting n_rows back takes them away again. */
nn_status nn__held_append(nn__held *held, nn__arena *scratch, const nn__dataset *data);

nn_status nn__held_copy(const nn__held *held, nn__held *copy);

/* The rows as a dataset that has at least the labels `known`. */
nn_status nn__held_open(const nn__held *held, nn__arena *scratch, int64_t n_features, int64_t task,
                        nn__labels known, nn__dataset *data);

void nn__held_clear(nn__held *held);

static inline int64_t nn__held_values(const nn__held *held)
{
    return held->n_rows > 0 ? held->row_starts[held->n_rows] : 0;
}
