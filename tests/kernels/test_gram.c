#include "harness.h"

#include <string.h>

static int most_rows(const nn__gram_kernel *gram)
{
    return NN__GRAM_WORDS * (int)gram->rows_per_word;
}

/* Packs x in two parts, into a block that holds rubbish, and adds X'X to sums that start at 1. */
static const double *sums_of(const nn__gram_kernel *gram, matrix x, int64_t sum_rows,
                             int64_t stride)
{
    const int64_t block_size = stride * NN__GRAM_WORDS * gram->word_size;
    void *block = memset(new_bytes(block_size), 0x55, block_size);
    void *padded = new_bytes(x.rows * stride * kernels->size);
    for (int64_t i = 0; i < x.rows; i++)
        memcpy(nn__at(kernels, padded, i * stride), nn__at(kernels, x.values, i * x.stride),
               x.cols * kernels->size);

    const int64_t first = x.rows / 8 * 4;
    double *sums = random_doubles(stride * stride, 1, 1);
    gram->pack(padded, stride, first, x.cols, block, 0);
    gram->pack(nn__at(kernels, padded, first * stride), stride, x.rows - first, x.cols, block,
               first);
    gram->add(block, x.rows, x.cols, sums, sum_rows, stride);
    return sums;
}

static void check_gram(const nn__gram_kernel *gram, matrix x, int64_t sum_rows)
{
    const int64_t stride = nn__round_up(x.cols, gram->width);
    const double *sums = sums_of(gram, x, sum_rows, stride);
    const bool rounds = gram == gram8;
    for (int64_t i = 0; rounds && i < x.rows; i++)
        for (int64_t j = 0; j < x.cols; j++)
            put(x, i, j, rint(get(x, i, j) * gram->unit));

    const matrix columns = transposed(x);
    for (int64_t i = 0; i < sum_rows; i++) {
        for (int64_t j = i; j < x.cols; j++) {
            const bounded sum = product_at(1, columns, x, i, j);
            expect_near(sums[i * stride + j], sum.value, rounds ? 0 : sum.error);
        }
    }
}

static void check_shape(const nn__gram_kernel *gram, int rows, int cols, int sum_rows)
{
    begin_case("%d x %d, %d rows of sums", rows, cols, sum_rows);
    const matrix x = random_matrix(ROW_MAJOR, rows, cols);
    /* Away from the ties between two levels, which a fused product may break the other way. */
    for (int i = 0; gram == gram8 && i < rows; i++)
        for (int j = 0; j < cols; j++)
            put(x, i, j,
                fmax(-1, fmin(1, ((double)below(255) - 127 + uniform(-0.49, 0.49)) / 127)));
    check_gram(gram, x, sum_rows);
}

static void check_shapes(const nn__gram_kernel *gram)
{
    for (int cols = 1; cols <= 73; cols = next_length(cols)) {
        check_shape(gram, 1 + (int)below(12), cols, cols);
        check_shape(gram, 1 + (int)below(12), cols, 1 + (int)below(cols));
    }
    for (int rows = 1; rows <= 18; rows++)
        check_shape(gram, rows, 9, 9);
    for (int rows = most_rows(gram) - 4; rows <= most_rows(gram); rows++)
        check_shape(gram, rows, 9, 9);
    /* The bands that stay in the cache together cover up to 128 columns. */
    check_shape(gram, 5, 129, 129);
    check_shape(gram, 5, 300, 300);
    check_shape(gram, 5, 300, 130);
}

static void the_gram_of_reals_is_right_around_each_tile_and_block(void)
{
    check_shapes(training->gram);
}

static void the_8_bit_gram_is_exact_around_each_tile_and_block(void)
{
    expect_equal(gram8->unit, 127);
    check_shapes(gram8);
}

static void the_8_bit_gram_is_exact_on_a_full_block_of_extremes(void)
{
    begin_case("columns of 1, -1, 0 and mixed signs");
    const matrix x = filled_matrix(ROW_MAJOR, most_rows(gram8), 12, 0);
    for (int64_t i = 0; i < x.rows; i++) {
        const double values[] = {1, -1, 0, i % 2 ? 1 : -1, i % 4 < 2 ? 1 : -1, below(2) ? 1 : -1};
        for (int64_t j = 0; j < x.cols; j++)
            put(x, i, j, values[j % NN__COUNT(values)]);
    }
    check_gram(gram8, x, x.cols);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(the_gram_of_reals_is_right_around_each_tile_and_block),
        TEST_IN(NN_F32, the_8_bit_gram_is_exact_around_each_tile_and_block),
        TEST_IN(NN_F32, the_8_bit_gram_is_exact_on_a_full_block_of_extremes),
    };
    return run_tests(tests, NN__COUNT(tests));
}
