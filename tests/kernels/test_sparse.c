#include "harness.h"

enum { SPARSE_X, SPARSE_W, SPARSE_BOTH };

static void check_layer(int form, int rows, int n_inputs, int n_units)
{
    begin_case("form %d, %d x %d x %d", form, rows, n_inputs, n_units);
    const matrix x = sparse_matrix(rows, n_inputs, form == SPARSE_W ? 1 : 0.3);
    const nn__tile tile = form == SPARSE_W ? dense_tile(x) : sparse_tile(x);
    const matrix z = filled_matrix(ROW_MAJOR, rows, n_units, NAN);
    const matrix biases = random_matrix(ROW_MAJOR, 1, n_units);
    const matrix w = form == SPARSE_X ? random_matrix(PACKED, n_inputs + 1, n_units)
                                      : sparse_matrix(n_inputs, n_units, 0.3);
    if (form == SPARSE_X) {
        for (int j = 0; j < n_units; j++)
            put(w, n_inputs, j, get(biases, 0, j));
        kernels->sparse_rows(&tile, w.panels, n_inputs, n_units, z.values, z.stride);
    } else if (form == SPARSE_W) {
        const matrix scratch = filled_matrix(ROW_MAJOR, n_inputs, NN__SPARSE_ROWS, NAN);
        kernels->sparse_units(&tile, n_inputs, lists_of(transposed(w)), biases.values, n_units,
                              scratch.values, z.values, z.stride);
    } else {
        kernels->sparse_both(&tile, lists_of(w), biases.values, n_units, z.values, z.stride);
    }

    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n_units; j++) {
            const bounded expected = product_at(get(biases, 0, j), x, w, i, j);
            expect_near(get(z, i, j), expected.value, expected.error);
        }
    }
}

static void sparse_layers_agree_with_the_dense_product(void)
{
    for (int form = SPARSE_X; form <= SPARSE_BOTH; form++) {
        for (int n = 1; n <= 129; n = next_length(n)) {
            check_layer(form, n, 5, 17);
            check_layer(form, 3, n, 5);
            check_layer(form, 18, n, 5);
            check_layer(form, 3, 5, n);
            check_layer(form, 18, 5, n);
        }
    }
}

static void the_sparse_gradient_agrees_with_the_dense_product(void)
{
    for (int n_units = 1; n_units <= 65; n_units = next_length(n_units)) {
        begin_case("%d units", n_units);
        const matrix x = sparse_matrix(7, 9, 0.3);
        const matrix deltas = random_matrix((int)below(2), x.rows, n_units);
        const matrix before = random_matrix(PACKED, x.cols, n_units);
        const matrix gradient = copy_of(before);
        const nn__tile tile = sparse_tile(x);
        training->sparse_gradient(&tile, deltas.panels, n_units, gradient.panels);

        const matrix columns = transposed(x);
        for (int i = 0; i < x.cols; i++) {
            for (int j = 0; j < n_units; j++) {
                const bounded expected = product_at(get(before, i, j), columns, deltas, i, j);
                expect_near(get(gradient, i, j), expected.value, expected.error);
            }
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(sparse_layers_agree_with_the_dense_product),
        TEST(the_sparse_gradient_agrees_with_the_dense_product),
    };
    return run_tests(tests, NN__COUNT(tests));
}
