#include "harness.h"

enum { ROWS = 40, COLS = 4, N_SHARED = COLS + 2, N_LEVELS = 4 };
enum { GAP_FLAG = COLS, LEVEL_FLAG };

static nn__table random_table(int64_t column, int64_t kind, int64_t n_rows, int64_t width,
                              int64_t n_members)
{
    const int64_t count = n_rows * width * n_members;
    const nn__table table = {
        column,
        kind,
        .missing = (double)(n_rows - 1),
        .n_rows = n_rows,
        .values = random_doubles(n_rows + 1, -1, 1),
        .flags = NEW(int32_t, n_rows),
        .width = width,
        .learnt = new_bytes((count + width * n_members + kernels->panel) * kernels->size)};
    for (int64_t k = 0; k < count; k++)
        nn__put(kernels, table.learnt, k, uniform(-1, 1));
    for (int64_t row = 0; row < n_rows; row++)
        table.flags[row] = -1;
    return table;
}

/* The knots are the squares 0, 1, 4 and so on. */
static double position_among_squares(double cell, int64_t n_knots)
{
    const double held = fmin(fmax(cell, 0), (double)((n_knots - 1) * (n_knots - 1)));
    const double root = floor(sqrt(held));
    return isnan(cell) ? (double)n_knots : root + (held - root * root) / (2 * root + 1);
}

static void expect_row(matrix out, int i, const nn__table *t, int64_t n_members, double position,
                       int64_t first)
{
    const int64_t low = (int64_t)floor(position);
    const int64_t high = (int64_t)ceil(position);
    const double share = position - floor(position);
    const int64_t width = t->width * n_members;
    expect_near(get(out, i, t->column), (1 - share) * t->values[low] + share * t->values[high],
                64 * epsilon());
    for (int64_t k = 0; k < width; k++)
        expect_near(get(out, i, first + k),
                    (1 - share) * nn__get(kernels, t->learnt, low * width + k) +
                        share * nn__get(kernels, t->learnt, high * width + k),
                    64 * epsilon());
}

static void check_tables(int n_members, int n_knots)
{
    begin_case("%d members, %d knots", n_members, n_knots);
    nn__table each[] = {random_table(0, NN__NUMBER_TABLE, n_knots + 1, 2, n_members),
                        random_table(2, NN__GAP_TABLE, 2, 0, n_members),
                        random_table(3, NN__CATEGORY_TABLE, 4, 3, n_members)};
    each[0].n_keys = n_knots;
    each[0].knots = NEW(double, n_knots);
    for (int k = 0; k < n_knots; k++)
        each[0].knots[k] = k * k;
    each[1].flags[1] = GAP_FLAG;
    each[2].n_keys = N_LEVELS;
    each[2].row_of_code = (int32_t[N_LEVELS]){2, -1, 0, 1};
    each[2].flags[2] = LEVEL_FLAG;
    static const double codes[] = {0, 1, 2, 3, 4, -1, 1e30, NAN};
    static const double rows_of_codes[] = {2, 0, 0, 1, 0, 0, 0, 3};

    const matrix cells = random_matrix(ROW_MAJOR, ROWS, COLS);
    for (int i = 0; i < ROWS; i++) {
        const double number = uniform(-2, n_knots * n_knots);
        put(cells, i, 0, i % 7 == 0 ? NAN : i % 2 ? number : floor(number));
        put(cells, i, 2, i % 3 == 0 ? NAN : 5);
        put(cells, i, 3, codes[i % NN__COUNT(codes)]);
    }
    const nn_matrix x = nn_matrix_strided(kernels->type, cells.values, ROWS, COLS, cells.stride, 1);
    const nn__tables tables = {NN__COUNT(each), each, N_SHARED, n_members, 5};
    const matrix out = filled_matrix(ROW_MAJOR, ROWS, N_SHARED + 5 * n_members + kernels->panel, 7);
    const nn__rows rows = {NULL, 0, ROWS};
    expect(kernels->look_up(&tables, &x, rows, out.values, out.stride));

    for (int i = 0; i < ROWS; i++) {
        const double level_row = rows_of_codes[i % NN__COUNT(codes)];
        expect_row(out, i, &each[0], n_members, position_among_squares(get(cells, i, 0), n_knots),
                   N_SHARED);
        expect_row(out, i, &each[2], n_members, level_row, N_SHARED + 2 * n_members);
        expect(get(out, i, 1) == 7 && get(out, i, 2) == 7);
        expect_equal(get(out, i, GAP_FLAG), i % 3 == 0);
        expect_equal(get(out, i, LEVEL_FLAG), level_row == 2);
    }
    put(cells, below(ROWS), 3, n_knots % 2 ? 1.5 : -0.5);
    expect(!kernels->look_up(&tables, &x, rows, out.values, out.stride));
}

static void tables_interpolate_numbers_and_pick_the_rows_of_levels(void)
{
    for (int n_members = 1; n_members <= 9; n_members++)
        for (int n_knots = 2; n_knots <= 34; n_knots = next_length(n_knots))
            check_tables(n_members, n_knots);
}

int main(void)
{
    const kernel_test tests[] = {TEST(tables_interpolate_numbers_and_pick_the_rows_of_levels)};
    return run_tests(tests, NN__COUNT(tests));
}
