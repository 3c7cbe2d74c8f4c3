/* The same numbers give the same model, however they lie in memory. */
#include "support/models.h"

#include <sys/mman.h>

/* Small whole numbers, which every element type holds. About `share` of them are not zero. */
static samples counts_for(const subject *s, int64_t rows, int64_t cols, double share)
{
    const samples made = samples_for(s, rows, cols);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            put(made.x, i, j, draw_uniform(0, 1) < share ? round(9 + 2 * at(made.x, i, j)) : 0);
    return made;
}

static void check_same_model(const subject *s, const char *options, samples plain, samples other,
                             double tolerance)
{
    const nn_model *model = fit(new_subject(s, options), plain);
    const nn_matrix *expected = scores(model, plain.x);
    const double allowed = tolerance * largest_difference(expected, affine(expected, 0, 0));
    assert_close(scores(model, other.x), expected, allowed);
    assert_close(scores(fit(new_subject(s, options), other), plain.x), expected, allowed);
    assert_close(scores(feed(new_subject(s, options), other, 25), plain.x),
                 scores(feed(new_subject(s, options), plain, 25), plain.x), allowed);
}

static const char *briefly(const subject *s, const char *options)
{
    return text("%s %s", s->kind == NN_MLP ? "epochs=3" : "", options);
}

static void strides_change_nothing(void)
{
    enum { ROWS = 77, COLS = 19 };
    static const int64_t strides[][2] = {{1, ROWS},  {COLS + 3, 1}, {2 * COLS + 1, 2}, {-COLS, 1},
                                         {COLS, -1}, {-1, -ROWS},   {3, 3 * ROWS + 1}};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(strides); k++) {
            const int64_t *stride = strides[k / 2];
            const int32_t type = k % 2 ? NN_F32 : NN_F64;
            note_case("type %d, strides %d, %d", type, (int)stride[0], (int)stride[1]);
            const samples rows = samples_for(s, ROWS, COLS);
            check_same_model(s, briefly(s, ""), (samples){as_type(rows.x, type), rows.y},
                             (samples){as_strided(rows.x, type, stride[0], stride[1]),
                                       as_strided(rows.y, NN_F64, stride[0], stride[1])},
                             0);
        }
    }
}

static void element_types_change_nothing(void)
{
    static const char *const precisions[] = {"precision=float32", "precision=float64"};
    for (const subject *s = every_model; s->kind; s++) {
        samples rows = counts_for(s, 77, 19, 1);
        rows.y = as_type(affine(rows.y, regresses(s) ? 20 : 1, regresses(s) ? 50 : 0), NN_U8);
        for (int32_t type = NN_F32; type <= NN_U8; type++) {
            note_case("type %d", type);
            for (int64_t k = 0; k < COUNT(precisions); k++)
                check_same_model(s, briefly(s, precisions[k]),
                                 (samples){as_type(rows.x, NN_F64), as_type(rows.y, NN_F64)},
                                 (samples){as_type(rows.x, type), as_type(rows.y, type)}, 0);
        }
    }
}

static void csr_gives_the_model_of_the_dense_matrix(void)
{
    static const double shares[] = {0.02, 0.2, 0.9};
    static const char *const scalings[] = {"scale=standard", "scale=none"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(shares); k++) {
            note_case("%g of the values are not zero", shares[k / 2]);
            const samples rows = counts_for(s, 150, 60, shares[k / 2]);
            check_same_model(s, briefly(s, scalings[k % 2]), rows,
                             (samples){as_csr(rows.x, k % 2 ? NN_CSR32 : NN_CSR64), rows.y}, 1e-8);
        }
    }
}

/* Each value as two unequal parts, with the columns from last to first and then forwards again. */
static nn_matrix *untidy_csr(const nn_matrix *x)
{
    int64_t *starts = temporary(x->rows + 1, sizeof *starts);
    int64_t *cols = temporary(2 * x->rows * x->cols, sizeof *cols);
    double *values = temporary(2 * x->rows * x->cols, sizeof *values);
    int64_t count = 0;
    for (int64_t i = 0; i < x->rows; i++) {
        for (int64_t k = -x->cols; k < x->cols; k++) {
            const int64_t j = k < 0 ? -k - 1 : k;
            if (at(x, i, j) != 0) {
                cols[count] = j;
                values[count++] = k < 0 ? at(x, i, j) + 100 : -100;
            }
        }
        starts[i + 1] = count;
    }
    const nn_matrix csr =
        nn_matrix_csr(NN_CSR64, NN_F64, values, x->rows, x->cols, starts, cols, count);
    return rows_of(&csr, 0, x->rows);
}

static void csr_may_have_unsorted_and_repeated_columns_and_empty_rows(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t cols = 5; cols <= 80; cols *= 4) {
            note_case("%d columns", (int)cols);
            const samples rows = counts_for(s, 150, cols, 2 / (double)cols);
            check_same_model(s, briefly(s, ""), rows, (samples){untidy_csr(rows.x), rows.y}, 1e-8);
        }
    }
}

static void a_stride_of_zero_repeats_a_row(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 30, 4);
        const nn_model *model = fit(new_subject(s, ""), rows);
        const nn_matrix same = nn_matrix_strided(NN_F64, rows.x->values, 200, 4, 0, 1);
        assert_same(scores(model, &same), scores(model, as_type(&same, NN_F64)));
    }
}

/* An untouched mapping costs no memory. Its last row alone holds a value. */
static void elements_beyond_two_to_the_31_are_reached(void)
{
    const int64_t cols = 1 << 14;
    const int64_t rows = (1 << 17) + 3;
    uint8_t *pixels = mmap(NULL, rows * cols, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(pixels, MAP_FAILED);
    pixels[rows * cols - 1] = 200;
    const nn_matrix x = nn_matrix_strided(NN_U8, pixels, rows, cols, cols, 1);
    const nn_model *model =
        with_layer(new_model(NN_PERCEPTRON, "precision=float32"), 0, filled(cols + 1, 1, 1));
    const nn_matrix *found = scores(model, &x);
    munmap(pixels, rows * cols);
    assert_same(rows_of(found, rows - 2, 2), MATRIX(2, 1, 1, 201));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(strides_change_nothing),
        TEST(element_types_change_nothing),
        TEST(csr_gives_the_model_of_the_dense_matrix),
        TEST(csr_may_have_unsorted_and_repeated_columns_and_empty_rows),
        TEST(a_stride_of_zero_repeats_a_row),
        TEST(elements_beyond_two_to_the_31_are_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
