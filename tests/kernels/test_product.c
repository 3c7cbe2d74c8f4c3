#include "harness.h"

/* The ways in which layers use the product. */
enum { PLAIN, FORWARD, BACKWARD, GRADIENT, N_USES };

static double slope(int activation, double f)
{
    switch (activation) {
    case NN__TANH: return 1 - f * f;
    case NN__SIGMOID: return f * (1 - f);
    case NN__RELU: return f > 0;
    default: return 1;
    }
}

static void check_product(int use, int rows, int depth, int cols)
{
    const int activation =
        use == FORWARD || use == BACKWARD ? (int)below(NN__N_FUSED_ACTIVATIONS) : 0;
    begin_case("use %d, activation %d, %d x %d x %d", use, activation, rows, depth, cols);
    const matrix a = random_matrix(ROW_MAJOR, rows, depth);
    const matrix b =
        random_matrix(use == GRADIENT ? ROW_MAJOR : PACKED, depth + (use == FORWARD), cols);
    const matrix before = random_matrix(use == GRADIENT ? PACKED : ROW_MAJOR, rows, cols);
    const matrix c = copy_of(before);

    nn__product product = product_of(a, b, c);
    product.activation = activation;
    product.has_bias = use == FORWARD;
    product.outputs = use == BACKWARD ? before.values : NULL;
    if (use == GRADIENT) {
        const matrix columns = transposed(a);
        product.a = columns.values;
        product.a_row_stride = 1;
        product.a_depth_stride = columns.stride;
        product.accumulate = true;
    }
    kernels->multiply(&product);

    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < cols; j++) {
            const double bias = use == FORWARD ? get(b, depth, j) : 0;
            const bounded z = product_at(use == GRADIENT ? get(before, i, j) : bias, a, b, i, j);
            if (use == BACKWARD)
                expect_near(get(c, i, j), z.value * slope(activation, get(before, i, j)),
                            4 * z.error);
            else if (activation != NN__SIGN || fabs(z.value) > z.error)
                expect_near(get(c, i, j), activated(activation, z.value), z.error + 4 * epsilon());
        }
    }
}

static void products_are_right_around_each_tile(void)
{
    for (int use = 0; use < N_USES; use++)
        for (int rows = 1; rows <= 14; rows++)
            for (int cols = 1; cols <= (rows == 1 ? 257 : 129); cols = next_length(cols))
                check_product(use, rows, 1 + (int)below(6), cols);
}

/* Blocks are 1024 deep, and hold 256 KiB of B. */
static void products_are_right_around_each_block(void)
{
    const int shapes[][3] = {{7, 1023, 65}, {2, 1024, 64}, {2, 1024, 65}, {7, 1025, 67},
                             {1, 2049, 33}, {3, 2049, 33}, {7, 100, 700}, {2, 1, 65537}};
    for (int use = 0; use < N_USES; use++)
        for (int s = 0; s < NN__COUNT(shapes); s++)
            check_product(use, shapes[s][0], shapes[s][1], shapes[s][2]);
}

static void skipping_zeros_changes_no_bit(void)
{
    for (int depth = 1; depth < 200; depth = next_length(depth)) {
        for (int cols = 1; cols <= 129; cols = next_length(cols)) {
            begin_case("%d x %d", depth, cols);
            const matrix a = random_matrix(ROW_MAJOR, 3, depth);
            for (int k = 0; k < 3 * depth; k++)
                put(a, k % 3, k / 3, below(3) ? 0 : get(a, k % 3, k / 3));
            const matrix b = random_matrix(PACKED, depth + 1, cols);
            const matrix c[] = {filled_matrix(ROW_MAJOR, 3, cols, 0),
                                filled_matrix(ROW_MAJOR, 3, cols, 1)};
            for (int skips = 0; skips < 2; skips++) {
                nn__product product = product_of(a, b, c[skips]);
                product.has_bias = true;
                product.activation = NN__RELU;
                product.has_zeros = skips;
                kernels->multiply(&product);
            }
            for (int k = 0; k < 3 * cols; k++)
                expect_equal(get(c[1], k % 3, k / 3), get(c[0], k % 3, k / 3));
        }
    }
}

static void a_row_alone_gives_the_bits_that_it_gives_in_a_batch(void)
{
    for (int depth = 5; depth < 3000; depth *= 8) {
        begin_case("depth %d", depth);
        const matrix a = random_matrix(ROW_MAJOR, 13, depth);
        const matrix b = random_matrix(PACKED, depth + 1, 70);
        const matrix batch = filled_matrix(ROW_MAJOR, a.rows, b.cols, NAN);
        const matrix alone = filled_matrix(ROW_MAJOR, 1, b.cols, NAN);
        nn__product product = product_of(a, b, batch);
        product.has_bias = true;
        kernels->multiply(&product);

        product.rows = 1;
        product.c = alone.panels;
        for (int64_t i = 0; i < a.rows; i++) {
            product.a = nn__at(kernels, a.values, i * a.stride);
            kernels->multiply(&product);
            for (int64_t j = 0; j < b.cols; j++)
                expect_equal(get(alone, 0, j), get(batch, i, j));
        }
    }
}

static void transposes_are_exact_between_any_layouts(void)
{
    for (int rows = 1; rows <= 65; rows = next_length(rows)) {
        for (int cols = 1; cols <= 33; cols = next_length(cols)) {
            begin_case("%d x %d", rows, cols);
            const matrix source = random_matrix((int)below(2), rows, cols);
            const matrix target = filled_matrix((int)below(2), source.cols, source.rows, NAN);
            kernels->transpose(source.panels, rows, cols, target.panels);
            for (int i = 0; i < rows; i++)
                for (int j = 0; j < cols; j++)
                    expect_equal(get(target, j, i), get(source, i, j));
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(products_are_right_around_each_tile),
        TEST(products_are_right_around_each_block),
        TEST(skipping_zeros_changes_no_bit),
        TEST(a_row_alone_gives_the_bits_that_it_gives_in_a_batch),
        TEST(transposes_are_exact_between_any_layouts),
    };
    return run_tests(tests, NN__COUNT(tests));
}
