#include "harness.h"

#include <stdlib.h>

enum { BY_ROWS, BY_COLUMNS, EVERY_OTHER, REVERSED, ONE_VALUE, N_LAYOUTS };

static int64_t offset_in(const nn_matrix *view, int64_t i, int64_t j)
{
    return i * view->row_stride + j * view->col_stride;
}

/* A view whose memory ends, or starts, right at a guard. */
static nn_matrix random_view(int32_t type, int layout, int64_t rows, int64_t cols, bool guard_first)
{
    const int64_t strides[][2] = {{cols, 1}, {1, rows}, {2 * cols, 2}, {-cols, -1}, {0, 0}};
    nn_matrix view =
        nn_matrix_strided(type, NULL, rows, cols, strides[layout][0], strides[layout][1]);
    const int64_t count = llabs(offset_in(&view, rows - 1, cols - 1)) + 1;
    const int64_t size = nn__type_size(type);
    char *values = guard_first ? new_bytes_after_guard(count * size) : new_bytes(count * size);
    for (int64_t k = 0; k < count; k++) {
        if (nn__is_real_type(type))
            nn__store(values, type, k, uniform(-256, 256));
        else
            nn__store_integer(values, type, k, below(512) - 256);
    }
    view.values = layout == REVERSED ? values + (count - 1) * size : values;
    return view;
}

static nn__scaling random_scaling(int64_t cols)
{
    const int64_t padded = cols + NN__PANEL_BYTES / (int64_t)sizeof(double);
    return (nn__scaling){random_doubles(padded, -50, 50), random_doubles(padded, -2, 2),
                         random_doubles(padded, 100, 400), random_doubles(padded, -9, 9), false};
}

static double converted(double x, const nn__scaling *scaling, int64_t j)
{
    if (scaling) {
        x = ((isnan(x) ? scaling->mean[j] : x) - scaling->center[j]) * scaling->gain[j];
        x = fmax(-scaling->limit[j], fmin(x, scaling->limit[j]));
    }
    return kernels->type == NN_F32 ? (float)x : x;
}

/* The target may be the caller's too: it has no padding, and the gap between rows must survive. */
static void check_convert(const nn_matrix *view, nn__rows rows, const nn__scaling *scaling)
{
    const int64_t stride = view->cols + below(2);
    const int64_t count = (rows.count - 1) * stride + view->cols;
    void *target = (below(2) ? new_bytes : new_bytes_after_guard)(count * kernels->size);
    expect(kernels->convert(view, rows, scaling, target, stride));
    for (int64_t k = 0; k < count; k++) {
        const int64_t j = k % stride;
        const int64_t offset = offset_in(view, nn__row(rows, k / stride), j);
        const double expected =
            j < view->cols ? converted(nn__load(view->values, view->type, offset), scaling, j) : 0;
        expect_equal(nn__get(kernels, target, k), expected);
    }
}

static void check_view(int32_t type, int layout, int cols, bool guard_first)
{
    enum { ROWS = 18, PICKS = 30 };
    begin_case("type %d, layout %d, %d columns", type, layout, cols);
    const nn_matrix view = random_view(type, layout, ROWS, cols, guard_first);
    const nn__scaling scaling = random_scaling(cols);
    int64_t *index = NEW(int64_t, PICKS);
    for (int i = 0; i < PICKS; i++)
        index[i] = below(ROWS);

    check_convert(&view, (nn__rows){NULL, 0, ROWS}, NULL);
    check_convert(&view, (nn__rows){NULL, 0, ROWS}, &scaling);
    check_convert(&view, (nn__rows){NULL, 1, ROWS - 1}, &scaling);
    check_convert(&view, (nn__rows){index, 1, PICKS - 1}, guard_first ? NULL : &scaling);
}

static void every_view_converts_exactly_and_within_its_buffers(void)
{
    for (int32_t type = NN_F32; type <= NN_U8; type++) {
        for (int layout = 0; layout < N_LAYOUTS; layout++) {
            for (int cols = 1; cols <= 73; cols = next_length(cols)) {
                check_view(type, layout, cols, false);
                check_view(type, layout, cols, true);
            }
        }
    }
}

static void check_bad_value(int32_t type, int layout, int cols, int col, double bad)
{
    begin_case("type %d, layout %d, %g in column %d of %d", type, layout, bad, col, cols);
    const nn_matrix view = random_view(type, layout, 9, cols, false);
    const nn__rows rows = {NULL, 0, 9};
    const matrix target = filled_matrix(ROW_MAJOR, 9, cols, 0);
    nn__scaling scaling = random_scaling(cols);
    nn__store((void *)view.values, type, offset_in(&view, below(9), col), bad);

    expect(!kernels->convert(&view, rows, NULL, target.values, target.stride));
    expect(!kernels->convert(&view, rows, &scaling, target.values, target.stride));
    scaling.fills = true;
    if (isnan(bad))
        check_convert(&view, rows, &scaling);
    else
        expect(!kernels->convert(&view, rows, &scaling, target.values, target.stride));
}

static void a_value_that_is_not_finite_is_reported_or_filled(void)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};
    for (int32_t type = NN_F32; type <= NN_F64; type++)
        for (int layout = BY_ROWS; layout <= BY_COLUMNS; layout++)
            for (int cols = 1; cols <= 18; cols++)
                for (int k = 0; k < 3 * cols; k++)
                    check_bad_value(type, layout, cols, k / 3, bad[k % 3]);
}

static void check_transposed(const nn_matrix *view, int64_t first, const nn__scaling *scaling)
{
    const matrix tile = filled_matrix(ROW_MAJOR, view->cols, nn__transposed_rows(kernels), NAN);
    expect(kernels->convert_transposed(view, first, scaling, tile.values));
    for (int64_t i = 0; i < tile.cols; i++) {
        for (int64_t j = 0; j < view->cols; j++) {
            const double x = nn__load(view->values, view->type, offset_in(view, first + i, j));
            expect_equal(get(tile, j, i), converted(x, scaling, j));
        }
    }
}

static void every_view_converts_to_a_transposed_tile(void)
{
    for (int32_t type = NN_F32; type <= NN_U8; type++) {
        for (int layout = 0; layout < N_LAYOUTS; layout++) {
            for (int cols = 1; cols <= 33; cols = next_length(cols)) {
                begin_case("type %d, layout %d, %d columns", type, layout, cols);
                const nn__scaling scaling = random_scaling(cols);
                const int64_t rows = nn__transposed_rows(kernels) + 3;
                const nn_matrix after_guard = random_view(type, layout, rows, cols, true);
                const nn_matrix before_guard = random_view(type, layout, rows, cols, false);
                check_transposed(&after_guard, 0, &scaling);
                check_transposed(&before_guard, 3, &scaling);
            }
        }
    }
}

static void check_bad_value_in_transposed(int32_t type, int layout, int cols, int col, double bad)
{
    begin_case("type %d, layout %d, %g in column %d of %d", type, layout, bad, col, cols);
    const int64_t rows = nn__transposed_rows(kernels);
    const nn_matrix view = random_view(type, layout, rows, cols, false);
    const matrix tile = filled_matrix(ROW_MAJOR, cols, rows, 0);
    nn__scaling scaling = random_scaling(cols);
    nn__store((void *)view.values, type, offset_in(&view, below(rows), col), bad);

    expect(!kernels->convert_transposed(&view, 0, &scaling, tile.values));
    scaling.fills = true;
    if (isnan(bad))
        check_transposed(&view, 0, &scaling);
    else
        expect(!kernels->convert_transposed(&view, 0, &scaling, tile.values));
}

static void a_transposed_tile_reports_or_fills_them_too(void)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};
    for (int32_t type = NN_F32; type <= NN_F64; type++)
        for (int layout = BY_ROWS; layout <= EVERY_OTHER; layout++)
            for (int cols = 1; cols <= 18; cols += 1 + cols / 3)
                for (int k = 0; k < 3 * cols; k++)
                    check_bad_value_in_transposed(type, layout, cols, k / 3, bad[k % 3]);
}

static void a_large_offset_is_removed_before_narrowing(void)
{
    enum { COLS = 19 };
    begin_case("timestamps");
    int64_t *stamps = NEW(int64_t, COLS);
    const nn__scaling scaling = random_scaling(COLS);
    for (int j = 0; j < COLS; j++) {
        stamps[j] = 1700000000000 + j;
        scaling.center[j] = 1.7e12;
    }
    const nn_matrix view = nn_matrix_i64(stamps, 1, COLS);
    check_convert(&view, (nn__rows){NULL, 0, 1}, &scaling);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(every_view_converts_exactly_and_within_its_buffers),
        TEST(a_value_that_is_not_finite_is_reported_or_filled),
        TEST(every_view_converts_to_a_transposed_tile),
        TEST(a_transposed_tile_reports_or_fills_them_too),
        TEST(a_large_offset_is_removed_before_narrowing),
    };
    return run_tests(tests, NN__COUNT(tests));
}
