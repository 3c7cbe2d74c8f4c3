/* The rows of one training call: features, targets and weights, checked and borrowed. */
#pragma once

#include "base/random.h"
#include "runtime/output.h"
#include "runtime/reader.h"

/* What rows are to the model. */
typedef enum {
    NN__FIT,        /* those of nn_fit */
    NN__FIRST_ROWS, /* the first of a stream */
    NN__REPLAY,     /* a young stream's rows, once more */
    NN__UPDATE      /* further rows */
} nn__role;

/* A view that is not set has format 0. */
typedef struct nn__weighting {
    nn_matrix rows;
    nn_matrix class_labels, classes;
    bool balanced;
} nn__weighting;

typedef struct nn__dataset {
    nn_matrix x, y;
    nn__role role;
    int64_t task;
    nn__labels labels; /* those of y and those known before */
    nn_matrix row_weights;
    double *class_weights; /* one for each label, or NULL */
    double total_weight;
    int64_t n_weighted_rows; /* those whose weight is not 0 */
    const int64_t *subset;   /* if set, it lists those, and the other rows do not count */
    nn__tile_kind tiles;     /* that the features are read into */
    double row_values;       /* about how many values such a tile stores for a row */
    double reach;            /* about the largest of them */
    const struct nn__out_of_fold *out_of_fold; /* what an ELM reads for some values, or NULL */
} nn__dataset;

/* Checks the shapes, the targets and the weights; the features' values are left to their reader.
 * `weighting` may be NULL. */
nn_status nn__dataset_open(nn__arena *arena, const nn_matrix *x, const nn_matrix *y, int64_t task,
                           nn__labels known, const nn__weighting *weighting, nn__dataset *data);

nn__dataset nn__dataset_slice(const nn__dataset *data, int64_t first, int64_t count);

/* Of rows that have a weight. It borrows the list, and cannot be sliced. */
nn__dataset nn__dataset_subset(const nn__dataset *data, const int64_t *rows, int64_t count);

/* Those to go through: a subset's, or else all. */
static inline nn__rows nn__rows_of(const nn__dataset *data)
{
    return (nn__rows){data->subset, 0, data->subset ? data->n_weighted_rows : data->x.rows};
}

static inline int64_t nn__dataset_outputs(const nn__dataset *data)
{
    return data->task == NN__CLASSIFY ? nn__scores_for(data->labels.count) : data->y.cols;
}

static inline bool nn__is_weighted(const nn__dataset *data)
{
    return data->row_weights.format != 0 || data->class_weights;
}

double nn__row_weight(const nn__dataset *data, int64_t row);

int64_t nn__class_of(const nn__dataset *data, int64_t row);

/* Each row's weight and, for a classifier, its class. `classes` may be NULL. */
void nn__read_classes(const nn__dataset *data, nn__rows rows, int64_t *classes, double *weights);

/* Writes what each output should be: a scaled target, or -1 and +1 for no and yes. */
void nn__read_targets(const nn__dataset *data, nn__rows rows, nn__target_scaler scaler,
                      const nn__kernels *kernels, void *targets, int64_t stride);

/* The rows whose weight is not 0. */
int64_t *nn__list_rows(nn__arena *arena, const nn__dataset *data);

/* Fills `sample` with `count` of those rows, spread evenly over all. */
nn__rows nn__sample_rows(const nn__dataset *data, nn__random *random, int64_t *sample,
                         int64_t count);

/* The same as a subset, which borrows `sample`. */
nn__dataset nn__dataset_sample(const nn__dataset *data, nn__random *random, int64_t *sample,
                               int64_t count);
