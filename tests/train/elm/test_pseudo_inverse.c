/* With no ridge and no scaling, the output weights are numpy.linalg.pinv([1, H]) @ y. */
#include "support/models.h"

static const nn_matrix *read_normals(void)
{
    return read_numbers(TESTS_FOLDER "/reference/normals.csv");
}

static nn_model *plain_elm(const nn_matrix *normals, int64_t draw, int64_t n_units)
{
    return with_layer(new_model(NN_ELM, "scale=none ridge=0"), 0,
                      matrix_of(3, n_units, rows_of(normals, draw, 1)->values));
}

static void xor_gives_the_reference_accuracies(void)
{
    static const struct {
        int64_t n_units;
        double accuracy;
        int n_perfect;
    } cases[] = {{1, 0.523, 0}, {2, 0.553, 0}, {3, 0.875, 6}, {4, 0.987, 11}, {8, 1, 15}};
    const nn_matrix *normals = read_normals();
    const samples rows = reference_samples("xor");
    for (int64_t k = 0; k < COUNT(cases); k++) {
        double sum = 0;
        int n_perfect = 0;
        for (int64_t draw = 0; draw < 15; draw++) {
            const double accuracy =
                quality(fit(plain_elm(normals, draw, cases[k].n_units), rows), rows);
            sum += accuracy;
            n_perfect += accuracy == 1;
        }
        assert_near(sum / 15, cases[k].accuracy, 5e-4);
        assert_int_equal(n_perfect, cases[k].n_perfect);
    }
    assert_close(layer_of(fit(plain_elm(normals, 0, 4), rows), 1),
                 MATRIX(5, 1, 266.25204, -158.76189, 3.19187, 61.23272, -167.58366), 5e-6);
}

static void moons_give_the_reference_accuracies(void)
{
    static const struct {
        int64_t n_units;
        double accuracy;
    } cases[] = {{1, 0.714}, {5, 0.881}, {20, 0.927}, {50, 0.930}, {100, 0.843}};
    const nn_matrix *normals = read_normals();
    const samples train = reference_samples("moons_train");
    const samples test = reference_samples("moons_test");
    for (int64_t k = 0; k < COUNT(cases); k++) {
        double sum = 0;
        for (int64_t draw = 0; draw < 10; draw++)
            sum += quality(fit(plain_elm(normals, draw, cases[k].n_units), train), test);
        assert_near(sum / 10, cases[k].accuracy, 5e-4);
    }
    const nn_model *model = fit(plain_elm(normals, 0, 50), train);
    assert_near(quality(model, test), 0.956, 5e-4);
    assert_close(rows_of(layer_of(model, 1), 0, 3), MATRIX(3, 1, -2152.198, -2.811, -80.853), 5e-4);
}

static void no_ridge_means_float64_and_the_svd(void)
{
    const nn_model *model = fit(new_model(NN_ELM, "ridge=0 precision=float32 solver=gram hidden=9"),
                                in_float32(blobs(500, 2, 2)));
    assert_string_equal(text_of(model, "fitted_precision"), "float64");
    assert_string_equal(text_of(model, "fitted_solver"), "svd");
}

/* With rows h and g of [1, H], the shortest solution is the a h + b g that meets both targets. */
static void too_few_rows_give_the_minimum_norm_solution(void)
{
    const nn_matrix *x = MATRIX(3, 2, 0.3, -0.8, 0.9, 0.4, -0.5, 0.1);
    const samples weighted = {rows_of(x, 0, 3), MATRIX(3, 1, 1, -2, 50)};
    const samples repeated = joined(part_of(weighted, 0, 1), part_of(weighted, 0, 2));
    nn_model *const models[] = {plain_elm(read_normals(), 0, 10), plain_elm(read_normals(), 0, 10)};
    set_options(models[0], "task=regress");
    set_options(models[1], "task=regress");
    fit_with(models[0], weighted, row_weights(MATRIX(3, 1, 2, 1, 0)));
    fit(models[1], repeated);

    const nn_matrix *h = stacked(filled(1, 3, 1), transposed(hidden_values(models[0], x)));
    double gram[2][2] = {0};
    for (int64_t k = 0; k < 4 * h->rows; k++)
        gram[k % 2][k / 2 % 2] += at(h, k / 4, k % 2) * at(h, k / 4, k / 2 % 2);
    const double determinant = gram[0][0] * gram[1][1] - gram[0][1] * gram[1][0];
    const double a = (gram[1][1] + 2 * gram[0][1]) / determinant;
    const double b = (-2 * gram[0][0] - gram[1][0]) / determinant;
    nn_matrix *expected = zeros(11, 1);
    for (int64_t j = 0; j < 11; j++)
        put(expected, j, 0, a * at(h, j, 0) + b * at(h, j, 1));

    for (int64_t m = 0; m < COUNT(models); m++) {
        assert_close(layer_of(models[m], 1), expected, 1e-12);
        assert_int_equal(count_of(models[m], "rank"), 2);
    }
}

/* A cut-off of rows times float32's epsilon would be 0.06 of the larger singular value. */
static void many_float32_rows_keep_a_weak_direction(void)
{
    static const char *const ridges[] = {"ridge=0", "ridge=auto"};
    const samples rows = {uniform_matrix(500000, 2, -1, 1), zeros(500000, 1)};
    for (int64_t i = 0; i < 500000; i++) {
        const double strong = at(rows.x, i, 0);
        const double weak = at(rows.x, i, 1);
        put(rows.x, i, 0, 100 * strong + weak);
        put(rows.x, i, 1, 100 * strong - weak);
        put(rows.y, i, 0, strong + weak);
    }
    for (int64_t k = 0; k < COUNT(ridges); k++) {
        nn_model *model =
            new_model(NN_ELM, text("task=regress activation=identity scale=none %s", ridges[k]));
        fit(with_layer(model, 0, stacked(zeros(1, 2), identity(2))), in_float32(rows));
        assert_int_equal(count_of(model, "rank"), 3);
        assert_close(layer_of(model, 1), MATRIX(3, 1, 0, 0.505, -0.495), 1e-4);
    }
}

/* The normal equations square a condition number near 1e15, and miss this by far. */
static void a_stream_keeps_the_accuracy_of_an_ill_conditioned_fit(void)
{
    const samples rows = {zeros(200, 1), zeros(200, 1)};
    for (int64_t i = 0; i < 200; i++) {
        put(rows.x, i, 0, -1 + 2 * (double)i / 199);
        put(rows.y, i, 0, sin(6 * at(rows.x, i, 0)));
    }
    const nn_matrix *normals = read_normals();
    for (int64_t draw = 0; draw < 5; draw++) {
        nn_model *stream = new_model(NN_ELM, "task=regress scale=none ridge=0 warmup_rows=0");
        with_layer(stream, 0, matrix_of(2, 30, rows_of(normals, draw, 1)->values));
        const double batch = rmse_on(fit(clone_of(stream, NN_CLONE_ALL), rows), rows);
        assert_between(rmse_on(feed(stream, rows, 10), rows), 0, fmin(1e-6, 2 * batch));
    }
    nn_model *drawn = new_model(NN_ELM, "task=regress ridge=0 hidden=30 init=normal");
    assert_between(rmse_on(feed(drawn, rows, 10), rows), 0, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(xor_gives_the_reference_accuracies),
        TEST(moons_give_the_reference_accuracies),
        TEST(no_ridge_means_float64_and_the_svd),
        TEST(too_few_rows_give_the_minimum_norm_solution),
        TEST(many_float32_rows_keep_a_weak_direction),
        TEST(a_stream_keeps_the_accuracy_of_an_ill_conditioned_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
