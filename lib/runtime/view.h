/* Checks and single elements of the caller's views. `name` is what a message calls the view. */
#pragma once

#include "base/element.h"

/* A well-formed view, dense or CSR. Its values are not read. */
nn_status nn__check_features(const char *name, const nn_matrix *view);

nn_status nn__check_dense(const char *name, const nn_matrix *view);

/* Sets `column` to the one row or one column of `view`, seen as a column. */
nn_status nn__check_vector(const char *name, const nn_matrix *view, nn_matrix *column);

/* Room for `rows` rows of `cols` values, which may have to be real. */
nn_status nn__check_output(const char *name, const nn_output *output, int64_t rows, int64_t cols,
                           bool is_real);

/* Copies `count` values of type NN_F64 or NN_I64 to an output of one row or one column. */
nn_status nn__write_vector(const char *name, const void *values, int32_t type, int64_t count,
                           const nn_output *output);

/* What NaN is in a view. Only features can have it filled in, which a refusal then points out. */
typedef enum { NN__NAN_REFUSED, NN__NAN_NOT_FILLED, NN__NAN_FILLED } nn__nan_rule;

/* A quick look at the usual views. False only says that nn__check_values must look closer. */
bool nn__are_plainly_within(const nn_matrix *view, double limit);

/* Fails at the first value whose magnitude is above `limit`, or at a NaN that is not filled. */
nn_status nn__check_values(const char *name, const nn_matrix *view, double limit, nn__nan_rule nan);

typedef struct nn__cell {
    int64_t row, col;
    double value;
} nn__cell;

/* The first stored cell that is not accepted, or one whose row is -1. */
nn__cell nn__find_refused_cell(const nn_matrix *view,
                               bool (*accepts)(const void *context, int64_t col, double value),
                               const void *context);

/* The failure for a cell that is not finite, or is beyond `limit`. */
nn_status nn__fail_cell(const char *name, nn__cell cell, double limit, nn__nan_rule nan);

/* The failure for a label that an output's type cannot hold. */
nn_status nn__fail_label_type(const char *name, int64_t label);

/* `count` rows from `first`. */
nn_matrix nn__slice(const nn_matrix *view, int64_t first, int64_t count);

static inline int64_t nn__offset(const nn_matrix *dense, int64_t row, int64_t col)
{
    return row * dense->row_stride + col * dense->col_stride;
}

static inline double nn__value(const nn_matrix *dense, int64_t row, int64_t col)
{
    return nn__load(dense->values, dense->type, nn__offset(dense, row, col));
}

static inline int64_t nn__csr_index(const nn_matrix *csr, const void *indices, int64_t k)
{
    return csr->format == NN_CSR32 ? ((const int32_t *)indices)[k] : ((const int64_t *)indices)[k];
}

static inline int64_t nn__row_start(const nn_matrix *csr, int64_t row)
{
    return nn__csr_index(csr, csr->row_starts, row);
}

/* Of either format. In CSR it costs a search of the row. */
static inline double nn__cell_at(const nn_matrix *view, int64_t row, int64_t col)
{
    if (view->format == NN_DENSE)
        return nn__value(view, row, col);
    double sum = 0;
    for (int64_t k = nn__row_start(view, row); k < nn__row_start(view, row + 1); k++)
        sum += nn__csr_index(view, view->col_indices, k) == col
                   ? nn__load(view->values, view->type, k)
                   : 0;
    return sum;
}

/* The values that a view stores. */
static inline double nn__stored_values(const nn_matrix *view)
{
    if (view->format == NN_DENSE)
        return (double)view->rows * (double)view->cols;
    return (double)(nn__row_start(view, view->rows) - nn__row_start(view, 0));
}
