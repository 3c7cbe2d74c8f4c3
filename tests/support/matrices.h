/* Matrices that last until the test ends. All are dense but those of as_csr. */
#pragma once

#include "support/harness.h"

#include <math.h>

/* Row-major float64. */
nn_matrix *zeros(int64_t rows, int64_t cols);
nn_matrix *filled(int64_t rows, int64_t cols, double value);
nn_matrix *identity(int64_t size);
nn_matrix *uniform_matrix(int64_t rows, int64_t cols, double low, double high);
nn_matrix *matrix_of(int64_t rows, int64_t cols, const double *values);
#define MATRIX(rows, cols, ...) matrix_of(rows, cols, (const double[(rows) * (cols)]){__VA_ARGS__})

double at(const nn_matrix *m, int64_t i, int64_t j);
void put(nn_matrix *m, int64_t i, int64_t j, double value);

/* A row-major matrix, for the library to fill. */
const nn_output *into(nn_matrix *m);

/* Views that share the values. */
nn_matrix slice_rows(const nn_matrix *m, int64_t first, int64_t count);
nn_matrix *rows_of(const nn_matrix *m, int64_t first, int64_t count);
nn_matrix *columns_of(const nn_matrix *m, int64_t first, int64_t count);
nn_matrix *transposed(const nn_matrix *m);

/* Copies. */
nn_matrix *as_type(const nn_matrix *m, int32_t type);
nn_matrix *as_strided(const nn_matrix *m, int32_t type, int64_t row_stride, int64_t col_stride);
nn_matrix *as_csr(const nn_matrix *m, int32_t format);
nn_matrix *affine(const nn_matrix *m, double factor, double offset);
nn_matrix *stacked(const nn_matrix *top, const nn_matrix *bottom);

double mean_of(const nn_matrix *m);
double rms_difference(const nn_matrix *a, const nn_matrix *b);

/* NaN if either holds one. */
double largest_difference(const nn_matrix *a, const nn_matrix *b);

#define assert_close(a, b, tolerance) assert_between(largest_difference(a, b), 0, tolerance)
#define assert_same(a, b) assert_close(a, b, 0)
#define assert_finite(m) assert_true(isfinite(mean_of(m)))
