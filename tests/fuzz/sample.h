/* Rows that are a function of their index. The golden files' recorded values depend on them, so
 * the formulas must not change. */
#pragma once

#include <shallownn/nn.h>

/* The last column is constant in the rows before this one. */
enum { SAMPLE_WAKING_ROW = 100000 };
enum { SAMPLE_CATEGORY = 2 };

typedef struct sample_shape {
    int64_t n_features;
    int64_t n_targets; /* classes, or columns of y */
    int32_t type;      /* of x */
} sample_shape;

typedef struct sample {
    nn_matrix x, csr, y; /* `csr` holds the same values as x */
} sample;

/* Rows from `first` on, for the model's option "task". Class k has the label 5 k - 2.
 *
 * If the model has a category in SAMPLE_CATEGORY, that holds codes and gaps, and column 1 has gaps.
 * Its last two levels, and gaps in column 0, turn up from SAMPLE_WAKING_ROW. */
sample sample_for(const nn_model *model, sample_shape shape, int64_t first, int64_t n_rows);
void sample_free(sample rows);

/* The shape that a model was trained on, or a small one. */
sample_shape shape_of(const nn_model *model, int32_t type);

/* A key's value, if the model has one. */
int64_t integer_or(const nn_model *model, const char *key, int64_t fallback);

/* Of float64. The caller frees the values. */
nn_output output_of(int64_t rows, int64_t cols);

/* A well-mixed function of a counter. */
uint64_t scramble(uint64_t counter);
