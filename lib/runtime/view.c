#include "runtime/view.h"

#include "base/limits.h"

#include <float.h>
#include <math.h>

static nn_status check_type(const char *name, int32_t type)
{
    if (type < NN_F32 || type > NN_U8)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has the unknown element type %d", name, type);
    return NN_OK;
}

static nn_status check_csr(const char *name, const nn_matrix *csr)
{
    if (!csr->row_starts || (csr->n_values != 0 && (!csr->values || !csr->col_indices)))
        return nn__fail(NN_ERROR_ARGUMENT, "%s is CSR, and one of its arrays is NULL", name);

    for (int64_t i = 0, previous = 0; i <= csr->rows; i++) {
        const int64_t start = nn__row_start(csr, i);
        if (start < previous || start > csr->n_values)
            return nn__fail(NN_ERROR_ARGUMENT,
                            "%s has row_starts[%lld] = %lld, outside %lld to n_values = %lld", name,
                            LLD(i), LLD(start), LLD(previous), LLD(csr->n_values));
        for (int64_t k = previous; i > 0 && k < start; k++) {
            const int64_t col = nn__csr_index(csr, csr->col_indices, k);
            if (col < 0 || col >= csr->cols)
                return nn__fail(NN_ERROR_ARGUMENT,
                                "%s has column %lld in row %lld, but only %lld columns", name,
                                LLD(col), LLD(i - 1), LLD(csr->cols));
        }
        previous = start;
    }
    return NN_OK;
}

nn_status nn__check_features(const char *name, const nn_matrix *view)
{
    if (!view)
        return nn__fail(NN_ERROR_ARGUMENT, "%s is NULL", name);
    if (view->format < NN_DENSE || view->format > NN_CSR64)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has the unknown format %d", name, view->format);
    NN__TRY(check_type(name, view->type));
    if (view->rows < 0 || view->cols < 0)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has the negative size %lld x %lld", name,
                        LLD(view->rows), LLD(view->cols));
    if (view->rows > NN__MAX_ROWS || view->cols > NN__MAX_FEATURES)
        return nn__fail(NN_ERROR_LIMIT, "%s is %lld x %lld; the limit is %lld x %lld", name,
                        LLD(view->rows), LLD(view->cols), LLD(NN__MAX_ROWS), LLD(NN__MAX_FEATURES));
    if (view->format != NN_DENSE)
        return check_csr(name, view);

    if (!view->values && view->rows > 0 && view->cols > 0)
        return nn__fail(NN_ERROR_ARGUMENT, "the values of %s are NULL", name);
    const double extent = fabs((double)view->rows * (double)view->row_stride) +
                          fabs((double)view->cols * (double)view->col_stride);
    if (extent > 0x1p56)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has the strides %lld and %lld, beyond any memory",
                        name, LLD(view->row_stride), LLD(view->col_stride));
    return NN_OK;
}

nn_status nn__check_dense(const char *name, const nn_matrix *view)
{
    if (view && (view->format == NN_CSR32 || view->format == NN_CSR64))
        return nn__fail(NN_ERROR_ARGUMENT, "%s must be dense; only features may be CSR", name);
    return nn__check_features(name, view);
}

nn_status nn__check_vector(const char *name, const nn_matrix *view, nn_matrix *column)
{
    if (view && view->format == NN_DENSE && view->rows == 1) {
        *column = nn_matrix_strided(view->type, view->values, view->cols, 1, view->col_stride, 1);
        return nn__check_dense(name, column);
    }
    NN__TRY(nn__check_dense(name, view));
    if (view->cols != 1)
        return nn__fail(NN_ERROR_ARGUMENT, "%s is %lld x %lld, but must be one row or one column",
                        name, LLD(view->rows), LLD(view->cols));
    *column = *view;
    return NN_OK;
}

nn_status nn__check_output(const char *name, const nn_output *output, int64_t rows, int64_t cols,
                           bool is_real)
{
    if (!output || (!output->values && rows > 0))
        return nn__fail(NN_ERROR_ARGUMENT, "the output for %s is NULL", name);
    NN__TRY(check_type(name, output->type));
    if (is_real && !nn__is_real_type(output->type))
        return nn__fail(NN_ERROR_ARGUMENT, "the output for %s must be NN_F32 or NN_F64", name);
    if (output->rows < rows || output->cols != cols)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "the output for %s is %lld x %lld, but needs %lld x %lld", name,
                        LLD(output->rows), LLD(output->cols), LLD(rows), LLD(cols));
    return NN_OK;
}

nn_status nn__write_vector(const char *name, const void *values, int32_t type, int64_t count,
                           const nn_output *output)
{
    nn_output column = *output;
    if (output->rows == 1)
        column = (nn_output){output->type, output->cols, 1, output->values};
    NN__TRY(nn__check_output(name, &column, count, 1, type == NN_F64));

    for (int64_t i = 0; i < count; i++) {
        if (type == NN_F64)
            nn__store(column.values, column.type, i, ((const double *)values)[i]);
        else if (!nn__store_integer(column.values, column.type, i, ((const int64_t *)values)[i]))
            return nn__fail_label_type(name, ((const int64_t *)values)[i]);
    }
    return NN_OK;
}

nn_status nn__fail_cell(const char *name, nn__cell cell, double limit, nn__nan_rule nan)
{
    if (isfinite(cell.value))
        return nn__fail(NN_ERROR_DATA, "%s has %g at row %lld, column %lld; the limit is %g", name,
                        cell.value, LLD(cell.row), LLD(cell.col), limit);
    const bool can_be_filled = isnan(cell.value) && nan == NN__NAN_NOT_FILLED;
    return nn__fail(NN_ERROR_DATA, "%s has %s at row %lld, column %lld%s", name,
                    isnan(cell.value) ? "NaN" : "infinity (Inf)", LLD(cell.row), LLD(cell.col),
                    can_be_filled ? "; to accept it, train on rows with gaps under missing = auto, "
                                    "or fit with missing = mean"
                                  : "");
}

nn__cell nn__find_refused_cell(const nn_matrix *view,
                               bool (*accepts)(const void *context, int64_t col, double value),
                               const void *context)
{
    const bool is_dense = view->format == NN_DENSE;
    for (int64_t i = 0; i < view->rows; i++) {
        const int64_t end = is_dense ? view->cols : nn__row_start(view, i + 1);
        for (int64_t k = is_dense ? 0 : nn__row_start(view, i); k < end; k++) {
            const nn__cell cell = {i, is_dense ? k : nn__csr_index(view, view->col_indices, k),
                                   is_dense ? nn__value(view, i, k)
                                            : nn__load(view->values, view->type, k)};
            if (!accepts(context, cell.col, cell.value))
                return cell;
        }
    }
    return (nn__cell){.row = -1};
}

static bool is_within(const void *limit, int64_t col, double value)
{
    (void)col;
    return fabs(value) <= *(const double *)limit;
}

static bool is_within_or_nan(const void *limit, int64_t col, double value)
{
    return isnan(value) || is_within(limit, col, value);
}

bool nn__are_plainly_within(const nn_matrix *view, double limit)
{
    int64_t n_beyond = view->format != NN_DENSE || view->col_stride != 1 || limit < FLT_MAX;
    for (int64_t i = 0; n_beyond == 0 && i < view->rows; i++) {
        for (int64_t j = 0; view->type == NN_F32 && j < view->cols; j++)
            n_beyond +=
                !(fabsf(((const float *)view->values)[i * view->row_stride + j]) <= FLT_MAX);
        for (int64_t j = 0; view->type == NN_F64 && j < view->cols; j++)
            n_beyond += !(fabs(((const double *)view->values)[i * view->row_stride + j]) <= limit);
    }
    return n_beyond == 0;
}

nn_status nn__check_values(const char *name, const nn_matrix *view, double limit, nn__nan_rule nan)
{
    if (nn__are_plainly_within(view, limit))
        return NN_OK;
    const nn__cell cell =
        nn__find_refused_cell(view, nan == NN__NAN_FILLED ? is_within_or_nan : is_within, &limit);
    return cell.row < 0 ? NN_OK : nn__fail_cell(name, cell, limit, nan);
}

nn_status nn__fail_label_type(const char *name, int64_t label)
{
    return nn__fail(NN_ERROR_ARGUMENT, "the output for %s cannot hold %lld: use NN_I64", name,
                    LLD(label));
}

nn_matrix nn__slice(const nn_matrix *view, int64_t first, int64_t count)
{
    nn_matrix slice = *view;
    slice.rows = count;
    if (view->format == NN_DENSE)
        slice.values =
            (const char *)view->values + first * view->row_stride * nn__type_size(view->type);
    else if (view->format == NN_CSR32)
        slice.row_starts = (const int32_t *)view->row_starts + first;
    else if (view->format == NN_CSR64)
        slice.row_starts = (const int64_t *)view->row_starts + first;
    return slice;
}
