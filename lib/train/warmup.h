/* The first rows of a stream, which it keeps until it has enough to fix its encoder. They are CSR,
 * so that they take room in proportion to their non-zeros. */
#pragma once

#include "runtime/predictor.h"
#include "train/data/dataset.h"

typedef struct nn__warmup {
    nn__arena arena;
    int64_t n_rows, n_rows_at_refit;
    int64_t row_capacity, value_capacity;
    int64_t *row_starts, *columns;
    double *values, *weights;
    void *targets; /* int64_t labels, or a row of doubles */
    int64_t n_targets;
} nn__warmup;

/* Makes room for this many rows and values in all. On failure the rows are as they were. */
nn_status nn__warmup_reserve(nn__warmup *warmup, int64_t n_targets, int64_t n_rows,
                             int64_t n_values);

/* Adds the rows whose weight is not 0. Setting n_rows back takes them away again. */
nn_status nn__warmup_append(nn__warmup *warmup, nn__arena *scratch, const nn__dataset *data);

nn_status nn__warmup_copy(const nn__warmup *warmup, nn__warmup *copy);

/* The rows as a dataset that has at least the labels `known`. */
nn_status nn__warmup_open(const nn__warmup *warmup, nn__arena *scratch, int64_t n_features,
                          int64_t task, nn__labels known, nn__dataset *data);

void nn__warmup_archive(nn__archive *archive, const nn__predictor *predictor, nn__warmup *warmup);
void nn__warmup_clear(nn__warmup *warmup);

static inline int64_t nn__warmup_values(const nn__warmup *warmup)
{
    return warmup->n_rows > 0 ? warmup->row_starts[warmup->n_rows] : 0;
}
