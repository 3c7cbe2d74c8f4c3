#include "harness.h"

enum { ROWS = 23 };

static void check_column(const nn__moments *m, matrix x, const double *weights, int j)
{
    double weight = 1;
    double zero_weight = 2;
    double sum = 3;
    double squares = 4;
    double smallest = INFINITY;
    double largest = -INFINITY;
    for (int i = 0; i < ROWS; i++) {
        const double value = get(x, i, j);
        if (weights[i] > 0 && value >= m->low[j] && value <= m->high[j]) {
            weight += weights[i];
            zero_weight += value == 0 ? weights[i] : 0;
            sum += weights[i] * (value - m->shift[j]);
            squares += weights[i] * (value - m->shift[j]) * (value - m->shift[j]);
            smallest = fmin(smallest, value);
            largest = fmax(largest, value);
        }
    }
    const double tolerance = 8 * ROWS * epsilon();
    expect_near(m->weight[j], weight, tolerance);
    expect_near(m->zero_weight[j], zero_weight, tolerance);
    expect_near(m->sum[j], sum, tolerance);
    expect_near(m->squares[j], squares, tolerance);
    expect_equal(m->smallest[j], smallest);
    expect_equal(m->largest[j], largest);
}

static double *all(matrix x, double value)
{
    return filled_matrix(ROW_MAJOR, 1, x.cols, value).values;
}

static void moments_add_the_values_in_range(void)
{
    for (int cols = 1; cols <= 33; cols = next_length(cols)) {
        begin_case("%d columns", cols);
        const matrix x = sparse_matrix(ROWS, cols, 0.8);
        const double *weights = random_weights(ROWS);
        const nn__moments m = {.low = random_doubles(x.stride, -1, -0.5),
                               .high = random_doubles(x.stride, 0.5, 1),
                               .shift = random_doubles(x.stride, -0.5, 0.5),
                               .weight = all(x, 1),
                               .zero_weight = all(x, 2),
                               .sum = all(x, 3),
                               .squares = all(x, 4),
                               .smallest = all(x, INFINITY),
                               .largest = all(x, -INFINITY)};
        for (int j = 0; j < cols; j++) {
            const double special[] = {NAN, INFINITY, m.low[j], m.high[j]};
            put(x, below(ROWS), j, special[below(NN__COUNT(special))]);
        }
        training->add_moments(x.values, x.stride, ROWS, cols, weights, &m);
        for (int j = 0; j < cols; j++)
            check_column(&m, x, weights, j);
    }
}

int main(void)
{
    const kernel_test tests[] = {TEST_IN(NN_F64, moments_add_the_values_in_range)};
    return run_tests(tests, NN__COUNT(tests));
}
