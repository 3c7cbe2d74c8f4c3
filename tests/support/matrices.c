#include "support/matrices.h"

#include <stdlib.h>

static const int64_t sizes[] = {
    [NN_F32] = 4, [NN_F64] = 8, [NN_I32] = 4, [NN_I64] = 8, [NN_U8] = 1};

static nn_matrix *keep(nn_matrix view)
{
    nn_matrix *m = temporary(1, sizeof *m);
    *m = view;
    return m;
}

static char *address(const nn_matrix *m, int64_t i, int64_t j)
{
    return (char *)m->values + (i * m->row_stride + j * m->col_stride) * sizes[m->type];
}

double at(const nn_matrix *m, int64_t i, int64_t j)
{
    const void *element = address(m, i, j);
    switch (m->type) {
    case NN_F32: return *(const float *)element;
    case NN_F64: return *(const double *)element;
    case NN_I32: return *(const int32_t *)element;
    case NN_I64: return (double)*(const int64_t *)element;
    default: return *(const uint8_t *)element;
    }
}

void put(nn_matrix *m, int64_t i, int64_t j, double value)
{
    void *element = address(m, i, j);
    switch (m->type) {
    case NN_F32: *(float *)element = (float)value; break;
    case NN_F64: *(double *)element = value; break;
    case NN_I32: *(int32_t *)element = (int32_t)value; break;
    case NN_I64: *(int64_t *)element = (int64_t)value; break;
    default: *(uint8_t *)element = (uint8_t)value;
    }
}

static nn_matrix *copy_into(nn_matrix *to, const nn_matrix *from)
{
    for (int64_t i = 0; i < from->rows; i++)
        for (int64_t j = 0; j < from->cols; j++)
            put(to, i, j, at(from, i, j));
    return to;
}

nn_matrix *zeros(int64_t rows, int64_t cols)
{
    return keep(nn_matrix_f64(temporary(rows * cols, sizeof(double)), rows, cols));
}

nn_matrix *filled(int64_t rows, int64_t cols, double value)
{
    return as_type(keep(nn_matrix_strided(NN_F64, &value, rows, cols, 0, 0)), NN_F64);
}

nn_matrix *identity(int64_t size)
{
    nn_matrix *m = zeros(size, size);
    for (int64_t i = 0; i < size; i++)
        put(m, i, i, 1);
    return m;
}

nn_matrix *uniform_matrix(int64_t rows, int64_t cols, double low, double high)
{
    nn_matrix *m = zeros(rows, cols);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            put(m, i, j, draw_uniform(low, high));
    return m;
}

nn_matrix *matrix_of(int64_t rows, int64_t cols, const double *values)
{
    return as_type(keep(nn_matrix_f64(values, rows, cols)), NN_F64);
}

const nn_output *into(nn_matrix *m)
{
    nn_output *output = temporary(1, sizeof *output);
    *output = (nn_output){m->type, m->rows, m->cols, (void *)m->values};
    return output;
}

nn_matrix slice_rows(const nn_matrix *m, int64_t first, int64_t count)
{
    nn_matrix slice = *m;
    slice.rows = count;
    if (m->format == NN_DENSE)
        slice.values = address(m, first, 0);
    else
        slice.row_starts = (const char *)m->row_starts + first * (m->format == NN_CSR32 ? 4 : 8);
    return slice;
}

nn_matrix *rows_of(const nn_matrix *m, int64_t first, int64_t count)
{
    return keep(slice_rows(m, first, count));
}

nn_matrix *columns_of(const nn_matrix *m, int64_t first, int64_t count)
{
    return transposed(rows_of(transposed(m), first, count));
}

nn_matrix *transposed(const nn_matrix *m)
{
    return keep(
        nn_matrix_strided(m->type, m->values, m->cols, m->rows, m->col_stride, m->row_stride));
}

nn_matrix *as_type(const nn_matrix *m, int32_t type)
{
    return as_strided(m, type, m->cols, 1);
}

/* The block ends with its outermost elements, so that a sanitizer sees any read past them. */
nn_matrix *as_strided(const nn_matrix *m, int32_t type, int64_t row_stride, int64_t col_stride)
{
    const int64_t down = (m->rows - 1) * row_stride;
    const int64_t across = (m->cols - 1) * col_stride;
    const char *block = temporary(llabs(down) + llabs(across) + 1, sizes[type]);
    const int64_t first = (down < 0 ? -down : 0) + (across < 0 ? -across : 0);
    return copy_into(keep(nn_matrix_strided(type, block + first * sizes[type], m->rows, m->cols,
                                            row_stride, col_stride)),
                     m);
}

nn_matrix *as_csr(const nn_matrix *m, int32_t format)
{
    nn_matrix *starts = zeros(m->rows + 1, 1);
    nn_matrix *indices = zeros(m->rows * m->cols, 1);
    nn_matrix *values = zeros(m->rows * m->cols, 1);
    int64_t count = 0;
    for (int64_t i = 0; i < m->rows; i++) {
        for (int64_t j = 0; j < m->cols; j++) {
            put(indices, count, 0, (double)j);
            put(values, count, 0, at(m, i, j));
            count += at(m, i, j) != 0;
        }
        put(starts, i + 1, 0, (double)count);
    }
    indices->rows = values->rows = count;
    const int32_t index_type = format == NN_CSR32 ? NN_I32 : NN_I64;
    return keep(nn_matrix_csr(format, m->type, as_type(values, m->type)->values, m->rows, m->cols,
                              as_type(starts, index_type)->values,
                              as_type(indices, index_type)->values, count));
}

nn_matrix *affine(const nn_matrix *m, double factor, double offset)
{
    nn_matrix *result = zeros(m->rows, m->cols);
    for (int64_t i = 0; i < m->rows; i++)
        for (int64_t j = 0; j < m->cols; j++)
            put(result, i, j, factor * at(m, i, j) + offset);
    return result;
}

nn_matrix *stacked(const nn_matrix *top, const nn_matrix *bottom)
{
    nn_matrix *both = as_type(zeros(top->rows + bottom->rows, top->cols), top->type);
    copy_into(rows_of(both, top->rows, bottom->rows), bottom);
    return copy_into(both, top);
}

double mean_of(const nn_matrix *m)
{
    double sum = 0;
    for (int64_t i = 0; i < m->rows; i++)
        for (int64_t j = 0; j < m->cols; j++)
            sum += at(m, i, j);
    return sum / (double)(m->rows * m->cols);
}

static void check_same_shape(const nn_matrix *a, const nn_matrix *b)
{
    assert_int_equal(a->rows, b->rows);
    assert_int_equal(a->cols, b->cols);
    assert_true(a->rows > 0 && a->cols > 0);
}

double rms_difference(const nn_matrix *a, const nn_matrix *b)
{
    check_same_shape(a, b);
    double sum = 0;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j < a->cols; j++)
            sum += pow(at(a, i, j) - at(b, i, j), 2);
    return sqrt(sum / (double)(a->rows * a->cols));
}

double largest_difference(const nn_matrix *a, const nn_matrix *b)
{
    check_same_shape(a, b);
    double largest = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        for (int64_t j = 0; j < a->cols; j++) {
            const double difference = fabs(at(a, i, j) - at(b, i, j));
            largest = difference > largest || isnan(difference) ? difference : largest;
        }
    }
    return largest;
}
