#include "fuzz/sample.h"

#include "fuzz/insist.h"

#include <math.h>
#include <string.h>

uint64_t scramble(uint64_t counter)
{
    uint64_t bits = counter + 1;
    for (int round = 0; round < 3; round++) {
        bits *= 0xd6e8feb86659fd93U;
        bits ^= bits >> 32;
    }
    return bits;
}

/* In [-1, 1), and exact in float32. */
static double noise(int64_t row, int64_t col)
{
    return (double)(scramble(row * (1 << 20) | col) >> 52) / 2048 - 1;
}

/* Wide rows are thin. Column 1 has an offset for the scaler to take out. */
static double feature(sample_shape shape, int64_t row, int64_t col)
{
    if (col > 2 && col == shape.n_features - 1 && row < SAMPLE_WAKING_ROW)
        return 0.5;
    if (col > 3 && (row + col) % 16 != 0)
        return 0;
    return noise(row, col) + (col == 1 ? 8 : 0);
}

static double raw_feature(sample_shape shape, int64_t n_levels, int64_t row, int64_t col)
{
    const int is_awake = row >= SAMPLE_WAKING_ROW;
    if (col <= SAMPLE_CATEGORY && (col > 0 || is_awake) && (row + col) % 7 == 0)
        return NAN;
    if (col == SAMPLE_CATEGORY)
        return (double)(row % (is_awake || n_levels < 3 ? n_levels : n_levels - 2));
    return feature(shape, row, col);
}

static double label(sample_shape shape, int64_t row)
{
    const int64_t class = (int64_t)((noise(row, 0) + 1) / 2 * (double)shape.n_targets);
    return (double)(5 * class - 2);
}

static double target(int64_t row, int64_t col)
{
    const double curve = noise(row, 0) * noise(row, 0) + noise(row, 1) + noise(row, 9999) / 4;
    return (double)(col + 1) * (curve + 10);
}

static nn_matrix make_targets(const char *task, sample_shape shape, int64_t first, int64_t n_rows)
{
    const int64_t n_cols = strcmp(task, "classify") == 0 ? 1 : shape.n_targets;
    double *y = zeros(n_rows * n_cols, sizeof *y);
    for (int64_t i = 0; i < n_rows; i++)
        for (int64_t j = 0; j < n_cols; j++)
            y[i * n_cols + j] = strcmp(task, "classify") == 0  ? label(shape, first + i)
                                : strcmp(task, "regress") == 0 ? target(first + i, j)
                                                               : noise(first + i, j) > 0;
    return nn_matrix_f64(y, n_rows, n_cols);
}

static void store(void *values, int32_t type, int64_t index, double value)
{
    if (type == NN_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

sample sample_for(const nn_model *model, sample_shape shape, int64_t first, int64_t n_rows)
{
    char task[16];
    insist(nn_get_text(model, "task", task, sizeof task) == NN_OK);

    const char *const *levels = NULL;
    int64_t n_levels = 0;
    insist(nn_get_categories(model, SAMPLE_CATEGORY, &levels, &n_levels) == NN_OK);

    const int64_t n = shape.n_features;
    const size_t size = shape.type == NN_F32 ? sizeof(float) : sizeof(double);
    void *dense = zeros(n_rows * n, size);
    void *values = zeros(n_rows * n, size);
    int32_t *columns = zeros(n_rows * n, sizeof *columns);
    int32_t *starts = zeros(n_rows + 1, sizeof *starts);
    int32_t count = 0;
    for (int64_t i = 0; i < n_rows; starts[++i] = count) {
        for (int64_t j = 0; j < n; j++) {
            const double value = n_levels > 0 ? raw_feature(shape, n_levels, first + i, j)
                                              : feature(shape, first + i, j);
            store(dense, shape.type, i * n + j, value);
            store(values, shape.type, count, value);
            columns[count] = (int32_t)j;
            count += value != 0;
        }
    }
    return (sample){nn_matrix_strided(shape.type, dense, n_rows, n, n, 1),
                    nn_matrix_csr(NN_CSR32, shape.type, values, n_rows, n, starts, columns, count),
                    make_targets(task, shape, first, n_rows)};
}

void sample_free(sample rows)
{
    free((void *)rows.x.values);
    free((void *)rows.csr.values);
    free((void *)rows.csr.row_starts);
    free((void *)rows.csr.col_indices);
    free((void *)rows.y.values);
}

int64_t integer_or(const nn_model *model, const char *key, int64_t fallback)
{
    int64_t value = 0;
    return nn_get_int(model, key, &value) == NN_OK ? value : fallback;
}

sample_shape shape_of(const nn_model *model, int32_t type)
{
    const int64_t n_outputs = integer_or(model, "n_outputs", 3);
    const int64_t n_classes = integer_or(model, "n_classes", 0);
    return (sample_shape){integer_or(model, "n_features", 4), n_classes ? n_classes : n_outputs,
                          type};
}

nn_output output_of(int64_t rows, int64_t cols)
{
    return nn_output_f64(zeros(rows * cols, sizeof(double)), rows, cols);
}
