#include "harness.h"

enum { DATA_ROWS = 30, ROWS = 11, TABLE_ROWS = 5, N_TABLES = 3 };

/* How much of a table's row a position takes. */
static double share_of_row(double position, int row)
{
    return fmax(1 - fabs(position - row), 0);
}

static void check_inputs(int n_shared, int level_width)
{
    begin_case("%d shared values, levels of %d", n_shared, level_width);
    const int n_inputs = n_shared + 4 + level_width;
    const matrix cells = sparse_matrix(DATA_ROWS, n_shared + N_TABLES + kernels->panel, 1);
    matrix rows[N_TABLES];
    matrix slopes[N_TABLES];
    nn__learnt_table tables[N_TABLES];
    for (int k = 0; k < N_TABLES; k++) {
        rows[k] = random_matrix(PACKED, TABLE_ROWS + 1, kernels->panel);
        slopes[k] = filled_matrix(PACKED, TABLE_ROWS + 1, kernels->panel, 0);
        tables[k] =
            (nn__learnt_table){k == 1 ? level_width : 2, k != 1, rows[k].values, slopes[k].values};
        for (int i = 0; i < DATA_ROWS; i++)
            put(cells, i, n_shared + k,
                k == 1 ? (double)below(TABLE_ROWS) : uniform(0, TABLE_ROWS - 1));
    }
    const matrix gains = sparse_matrix(1, n_inputs, 1);
    const matrix gain_slopes = filled_matrix(ROW_MAJOR, 1, n_inputs, 0);
    const matrix inputs = filled_matrix(ROW_MAJOR, ROWS, n_inputs + 8, 0);
    const matrix deltas = sparse_matrix(ROWS, n_inputs + 8, 1);
    const nn__learnt_inputs learnt = {n_shared,
                                      n_inputs,
                                      N_TABLES,
                                      tables,
                                      gains.values,
                                      gain_slopes.values,
                                      cells.values,
                                      cells.stride,
                                      copy_of(inputs).values,
                                      new_bytes((int64_t)ROWS * NN__PANEL_BYTES)};
    int64_t *index = NEW(int64_t, ROWS);
    for (int i = 0; i < ROWS; i++)
        index[i] = below(DATA_ROWS);
    const nn__tile tiles[] = {dense_tile(inputs), dense_tile(copy_of(deltas))};
    training->gather_inputs(&learnt, (nn__rows){index, 0, ROWS}, &tiles[0]);
    training->scatter_inputs(&learnt, &tiles[1]);

    /* Input j is a shared value, or value `col` of table k. */
    for (int j = 0, k = 0, first = n_shared; j < n_inputs; j++) {
        if (j == first + tables[k].width)
            first += (int)tables[k++].width;
        const int col = j - first;
        double gain_slope = 0;
        double row_slopes[TABLE_ROWS] = {0};
        for (int i = 0; i < ROWS; i++) {
            double value = col < 0 ? get(cells, index[i], j) : 0;
            for (int row = 0; col >= 0 && row < TABLE_ROWS; row++) {
                const double share = share_of_row(get(cells, index[i], n_shared + k), row);
                value += share * get(rows[k], row, col);
                row_slopes[row] += share * get(gains, 0, j) * get(deltas, i, j);
            }
            expect_near(get(inputs, i, j), value * get(gains, 0, j), 8 * epsilon());
            gain_slope += value * get(deltas, i, j);
        }
        expect_near(get(gain_slopes, 0, j), gain_slope, 8 * ROWS * epsilon());
        for (int row = 0; col >= 0 && row < TABLE_ROWS; row++)
            expect_near(get(slopes[k], row, col), row_slopes[row], 8 * ROWS * epsilon());
    }
}

static void inputs_are_gathered_and_their_gradients_scattered(void)
{
    for (int n_shared = 1; n_shared <= 34; n_shared = next_length(n_shared))
        for (int level_width = 1; level_width <= 8; level_width++)
            check_inputs(n_shared, level_width);
}

/* A curve's values are linear in its steps: this is the factor of one step in one value. */
static double factor_of(matrix shares, int64_t curve, int value, int step)
{
    const int64_t n_knots = shares.rows - 1;
    if (value == n_knots || step == n_knots)
        return value == step;
    return get(shares, n_knots, curve) * ((step <= value) - get(shares, step, curve));
}

static void check_curves(int n_knots, int n_panels)
{
    begin_case("%d knots, %d panels", n_knots, n_panels);
    const int64_t n_curves = n_panels * kernels->panel;
    const matrix shares = random_matrix(PACKED, n_knots + 1, n_curves);
    const matrix steps = random_matrix(PACKED, n_knots + 1, n_curves);
    const matrix values = filled_matrix(PACKED, n_knots + 2, n_curves, NAN);
    const matrix of_values = random_matrix(PACKED, n_knots + 2, n_curves);
    const matrix used = copy_of(of_values);
    const matrix of_steps = filled_matrix(PACKED, n_knots + 1, n_curves, NAN);
    const nn__curves curves = {n_knots, n_panels, shares.values};
    training->sum_steps(&curves, steps.values, values.values);
    training->step_gradient(&curves, used.values, of_steps.values);

    for (int64_t j = 0; j < n_curves; j++) {
        for (int a = 0; a <= n_knots; a++) {
            double value = 0;
            double slope = 0;
            for (int b = 0; b <= n_knots; b++) {
                value += factor_of(shares, j, a, b) * get(steps, b, j);
                slope += factor_of(shares, j, b, a) * get(of_values, b, j);
            }
            expect_near(get(values, a, j), value, 8 * n_knots * epsilon());
            expect_near(get(of_steps, a, j), slope, 8 * n_knots * epsilon());
            expect_equal(get(used, a, j), 0);
        }
    }
}

static void curves_sum_their_steps_and_the_gradient_is_the_transpose(void)
{
    for (int n_knots = 2; n_knots <= 34; n_knots = next_length(n_knots))
        for (int n_panels = 1; n_panels <= 3; n_panels++)
            check_curves(n_knots, n_panels);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(inputs_are_gathered_and_their_gradients_scattered),
        TEST(curves_sum_their_steps_and_the_gradient_is_the_transpose),
    };
    return run_tests(tests, NN__COUNT(tests));
}
