/* A transposed tile gives the bits that rows give, which the other tests check against formulas. */
#include "harness.h"

static void expect_transpose_of(matrix rows, matrix columns)
{
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t j = 0; j < rows.cols; j++)
            expect_equal(get(columns, j, i), get(rows, i, j));
}

static void check_dense_layer(int activation, int depth, int cols)
{
    begin_case("activation %d, %d x %d", activation, depth, cols);
    const int64_t rows = nn__transposed_rows(kernels);
    const matrix x = random_matrix(ROW_MAJOR, rows, depth);
    const matrix weights = random_matrix(PACKED, depth + 1, cols);
    const matrix expected = filled_matrix(ROW_MAJOR, rows, cols, NAN);
    nn__product product = product_of(x, weights, expected);
    product.activation = activation;
    product.has_bias = true;
    kernels->multiply(&product);

    const matrix found = filled_matrix(ROW_MAJOR, cols, rows, NAN);
    kernels->dense_transposed(transposed(x).values, weights.values, depth, cols, activation,
                              found.values);
    expect_transpose_of(expected, found);
}

/* Activations wait for later steps, of which there may be too few or plenty. A narrow layer of 32
 * inputs or more sums in parts. */
static void dense_layers_agree(void)
{
    const int depths[] = {1, 3, 15, 16, 17, 31, 32, 35, 70, 1030};
    for (int d = 0; d < NN__COUNT(depths); d++)
        for (int cols = 1; cols <= 41; cols = next_length(cols))
            check_dense_layer((d + cols) % NN__N_FUSED_ACTIVATIONS, depths[d], cols);
}

static void sparse_layers_agree(void)
{
    const int64_t rows = nn__transposed_rows(kernels);
    for (int n = 1; n <= 41; n = next_length(n)) {
        const int n_inputs = 1 + (int)below(40);
        begin_case("%d x %d", n_inputs, n);
        const matrix x = random_matrix(ROW_MAJOR, rows, n_inputs);
        const nn__tile tile = dense_tile(x);
        const nn__sparse by_unit = lists_of(sparse_matrix(n, n_inputs, 0.3));
        const matrix biases = random_matrix(ROW_MAJOR, 1, n);
        const matrix scratch = filled_matrix(ROW_MAJOR, n_inputs, NN__SPARSE_ROWS, NAN);
        const matrix expected = filled_matrix(ROW_MAJOR, rows, n, NAN);
        const matrix found = filled_matrix(ROW_MAJOR, n, rows, NAN);
        kernels->sparse_units(&tile, n_inputs, by_unit, biases.values, n, scratch.values,
                              expected.values, expected.stride);
        kernels->sparse_transposed(transposed(x).values, by_unit, biases.values, n, found.values);
        expect_transpose_of(expected, found);
    }
}

static void labels_agree_among_ties(void)
{
    const int64_t rows = nn__transposed_rows(kernels);
    for (int cols = 1; cols <= 41; cols = next_length(cols)) {
        begin_case("%d columns", cols);
        const matrix scores = filled_matrix(ROW_MAJOR, rows, cols, NAN);
        for (int64_t k = 0; k < rows * cols; k++)
            put(scores, k / cols, k % cols, (double)below(cols) - 30);
        int64_t *expected = NEW(int64_t, rows);
        int64_t *found = NEW(int64_t, rows);
        kernels->best_columns(scores.values, scores.stride, rows, cols, expected);
        kernels->best_transposed(transposed(scores).values, cols, found);
        for (int64_t i = 0; i < rows; i++)
            expect_equal(found[i], expected[i]);
    }
}

static void probabilities_agree(void)
{
    const double links[][2] = {{1.5, 0.25}, {300, 0}, {1e30, 1e30}};
    const int64_t rows = nn__transposed_rows(kernels);
    for (int cols = 1; cols <= 41; cols = next_length(cols)) {
        for (int k = 0; k < 2 * NN__COUNT(links); k++) {
            begin_case("%d columns, link %d, softmax %d", cols, k / 2, k % 2);
            const matrix expected = random_matrix(ROW_MAJOR, rows, cols);
            const matrix found = transposed(expected);
            kernels->probabilities(expected.values, expected.stride, rows, cols, links[k / 2],
                                   k % 2);
            kernels->probabilities_transposed(found.values, cols, links[k / 2], k % 2);
            expect_transpose_of(expected, found);
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(dense_layers_agree),
        TEST(sparse_layers_agree),
        TEST(labels_agree_among_ties),
        TEST(probabilities_agree),
    };
    return run_tests(tests, NN__COUNT(tests));
}
