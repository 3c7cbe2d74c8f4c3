/* Each result is checked against the equation that defines it. */
#include "harness.h"

/* Well conditioned, with zeros below the diagonal and as padding. */
static matrix random_triangle(int size, int cols)
{
    const matrix r = filled_matrix(ROW_MAJOR, size, cols, 0);
    for (int i = 0; i < size; i++)
        for (int j = i; j < cols; j++)
            put(r, i, j, j == i ? uniform(1, 2) : uniform(-1, 1) / size);
    return r;
}

/* Folding keeps the Gram matrix:  decay^2 R'R + X'X  is the same before and after. Of the rows,
 * only the columns past the triangle's count afterwards. */
static void check_fold(matrix old, matrix x, double decay, matrix r, matrix rest)
{
    const matrix old_columns = transposed(old);
    const matrix x_columns = transposed(x);
    const matrix columns = transposed(r);
    const matrix rest_columns = transposed(rest);
    for (int i = 0; i < r.cols; i++) {
        for (int j = i; j < r.cols; j++) {
            const double kept = decay * decay * product_at(0, old_columns, old, i, j).value;
            const double left = i < r.rows ? 0 : product_at(0, rest_columns, rest, i, j).value;
            expect_near(product_at(left, columns, r, i, j).value,
                        product_at(kept, x_columns, x, i, j).value,
                        16 * (double)(r.rows + x.rows) * epsilon());
        }
        for (int j = 0; i < r.rows && j < i; j++)
            expect_equal(get(r, i, j), 0);
    }
}

static void check_rotation(int size, int cols, double decay, bool starts_empty)
{
    begin_case("%d x %d, decay %g, empty %d", size, cols, decay, starts_empty);
    matrix old[2];
    matrix x[2];
    matrix r[2];
    matrix rest[2];
    for (int k = 0; k < 2; k++) {
        old[k] = starts_empty ? sparse_matrix(size, cols, 0) : random_triangle(size, cols);
        x[k] = sparse_matrix(1, cols, 0.8);
        r[k] = copy_of(old[k]);
        rest[k] = copy_of(x[k]);
    }
    const int count = 1 + (int)below(2);
    training->rotate_in((double *[]){r[0].values, count > 1 ? r[1].values : NULL}, r[0].stride,
                        size, cols, decay, (double *[]){rest[0].values, rest[1].values});
    for (int k = 0; k < count; k++)
        check_fold(old[k], x[k], decay, r[k], rest[k]);
}

static void a_row_is_rotated_into_the_triangle(void)
{
    for (int size = 1; size <= 33; size = next_length(size)) {
        check_rotation(size, size, 1, false);
        check_rotation(size, size + 1, 0.9, false);
        check_rotation(size, size + 9, 1, true);
    }
}

static void check_reflection(int size, int cols, int rows, bool is_triangular, bool starts_empty)
{
    begin_case("%d rows into %d x %d, triangular %d, empty %d", rows, size, cols, is_triangular,
               starts_empty);
    const matrix old = starts_empty ? sparse_matrix(size, cols, 0) : random_triangle(size, cols);
    const matrix x = is_triangular ? random_triangle(rows, cols) : sparse_matrix(rows, cols, 0.7);
    const matrix r = copy_of(old);
    const matrix rest = copy_of(x);
    const nn__tile block = dense_tile(rest);
    training->reflect_in(r.values, r.stride, size, cols, &block, is_triangular);
    check_fold(old, x, 1, r, rest);
}

static void a_block_is_reflected_into_the_triangle(void)
{
    for (int size = 1; size <= 49; size = next_length(size)) {
        check_reflection(size, size, 1 + (int)below(NN__FOLD_ROWS), false, false);
        check_reflection(size, size + 1, NN__FOLD_ROWS, false, true);
        check_reflection(size, size + 9, 1 + (int)below(4), false, true);
        check_reflection(size, size + 2, 1 + (int)below(size), true, false);
    }
}

static void solve_inverts_the_triangle(void)
{
    for (int size = 1; size <= 65; size = next_length(size)) {
        begin_case("size %d", size);
        const matrix r = random_triangle(size, size + (int)below(3));
        const matrix b = random_matrix(ROW_MAJOR, 1, size);
        const matrix x = copy_of(b);
        kernels->solve(r.values, r.stride, size, x.values);
        const matrix columns = transposed(r);
        for (int i = 0; i < size; i++) {
            const bounded residual = product_at(-get(b, 0, i), x, columns, 0, i);
            expect_near(residual.value, 0, residual.error);
        }
    }
}

static void whiten_divides_rows_by_minus_the_triangle(void)
{
    for (int size = 1; size <= 97; size = next_length(size)) {
        const int rows = 1 + (int)below(9);
        begin_case("%d rows of size %d", rows, size);
        const matrix r = random_triangle(size, size + (int)below(3));
        const matrix b = random_matrix(ROW_MAJOR, rows, size);
        const matrix x = copy_of(b);
        kernels->whiten(r.values, r.stride, size, x.values, x.stride, rows);
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < size; j++) {
                const bounded residual = product_at(get(b, i, j), x, r, i, j);
                expect_near(residual.value, 0, residual.error);
            }
        }
    }
}

/* With L u = p, the leverage is the sum of u^2 / D. */
static void check_leverages(int64_t size, int64_t count)
{
    begin_case("size %lld, %lld factors", LLD(size), LLD(count));
    const double *p = random_doubles(size, -1, 1);
    const double *multipliers = random_doubles(size * count, -0.5, 0.5);
    const double *inverses = random_doubles(size * count, 0.5, 2);
    double *leverages = NEW(double, count);
    training->leverages(p, size, multipliers, inverses, count, leverages);
    for (int64_t j = 0; j < count; j++) {
        double u = p[0];
        double expected = u * u * inverses[j];
        for (int64_t k = 1; k < size; k++) {
            u = p[k] - multipliers[k * count + j] * u;
            expected += u * u * inverses[k * count + j];
        }
        expect_near(leverages[j], expected, 8 * (double)size * ulp(expected));
    }
}

static void leverages_follow_their_formula(void)
{
    for (int size = 1; size <= 9; size++)
        for (int n_panels = 1; n_panels <= 3; n_panels++)
            check_leverages(size, n_panels * kernels->panel);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST_IN(NN_F64, a_row_is_rotated_into_the_triangle),
        TEST_IN(NN_F64, a_block_is_reflected_into_the_triangle),
        TEST_IN(NN_F64, solve_inverts_the_triangle),
        TEST_IN(NN_F64, whiten_divides_rows_by_minus_the_triangle),
        TEST_IN(NN_F64, leverages_follow_their_formula),
    };
    return run_tests(tests, NN__COUNT(tests));
}
