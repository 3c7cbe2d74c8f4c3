/* Features and targets of any size, offset and spread are learnt with no help from the caller. */
#include "support/models.h"

static void set_column(nn_matrix *x, int64_t col, double factor, double offset)
{
    for (int64_t i = 0; i < x->rows; i++)
        put(x, i, col, factor * at(x, i, col) + offset);
}

static void a_constant_column_is_ignored_and_a_tiny_one_is_learnt(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        for (int32_t type = NN_F32; type <= NN_F64; type++) {
            samples rows = samples_for(s, 300, 4);
            set_column(rows.x, 0, 1e-20, 0);
            rows.x = transposed(stacked(transposed(rows.x), filled(1, 300, 14.62)));
            rows.x = as_type(rows.x, type);
            const nn_model *model = fit(new_subject(s, ""), rows);
            assert_between(quality(model, rows), 0.93, 1);

            const nn_matrix *before = scores(model, rows.x);
            set_column(rows.x, 4, 0, -500);
            assert_same(scores(model, rows.x), before);
        }
    }
}

static void rounding_noise_does_not_make_a_column_vary(void)
{
    const samples rows = blobs(300, 3, 3);
    for (int64_t i = 0; i < 300; i++)
        put(rows.x, i, 2, i % 2 ? 14.62 : nextafter(14.62, 15));
    for (const subject *s = every_classifier; s->kind; s++)
        assert_true(at(array_of(fit(new_subject(s, ""), rows), "input_gain"), 2, 0) == 0);
}

static void timestamps_are_as_good_as_their_differences(void)
{
    static const char *const precisions[] = {"precision=float64", "precision=float32"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(precisions); k++) {
            const samples plain = samples_for(s, 300, 3);
            const samples stamped = {as_type(plain.x, NN_F64), plain.y};
            set_column(stamped.x, 0, 1, 1.7e9);
            const double expected = quality(fit(new_subject(s, precisions[k]), plain), plain);
            assert_between(quality(fit(new_subject(s, precisions[k]), stamped), stamped),
                           expected - 0.01, 1);
        }
    }
}

static void ten_rows_of_a_parabola_are_fitted_in_any_units(void)
{
    static const double units[][2] = {{1, 0}, {1e6, 0}, {1, 1e6}, {1e-30, 0}, {1e60, 0}};
    const nn_matrix *x = MATRIX(10, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    const nn_matrix *y = MATRIX(10, 1, 0, 1, 4, 9, 16, 25, 36, 49, 64, 81);
    for (int32_t kind = NN_MLP; kind <= NN_ELM; kind++) {
        for (int32_t type = NN_F32; type <= NN_F64; type++) {
            for (int64_t k = 0; k < COUNT(units); k++) {
                note_case("type %d, y times %g plus %g", type, units[k][0], units[k][1]);
                const samples rows = {as_type(x, type), affine(y, units[k][0], units[k][1])};
                assert_between(quality(fit(new_model(kind, "task=regress"), rows), rows), 0.99, 1);
            }
        }
    }
}

static void check_far_rows(const nn_model *model, const nn_matrix *far)
{
    assert_finite(scores(model, far));
    if (count_of(model, "n_classes") == 0)
        return;
    const nn_matrix *chances = probabilities(model, far);
    for (int64_t i = 0; i < far->rows; i++)
        assert_near(mean_of(rows_of(chances, i, 1)) * (double)chances->cols, 1, 1e-6);
}

static void predictions_far_from_the_data_are_finite(void)
{
    static const double distances[] = {1e4, 1e30, 3e38, 1.7e308};
    static const char *const options[] = {"", "scale=none", "activation=relu",
                                          "activation=identity", "activation=sigmoid"};
    const nn_matrix *corners = MATRIX(4, 3, 1, 1, 1, -1, -1, -1, 1, -1, 0, 0, 0, -1);
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 60, 3);
        for (int64_t k = 0; k < 2 * (s->kind == NN_PERCEPTRON ? 2 : COUNT(options)); k++) {
            const nn_model *model =
                fit(new_subject(s, options[k / 2]), k % 2 ? in_float32(rows) : rows);
            for (int64_t d = 0; d < COUNT(distances); d++) {
                note_case("%s at %g", text_of(model, "fitted_precision"), distances[d]);
                check_far_rows(model, affine(corners, distances[d], 0));
            }
        }
    }
}

static void a_few_wild_values_do_not_flatten_their_column(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const split data = split_at(samples_for(s, 900, 3), 600);
        put(data.train.x, 10, 0, 1e9);
        put(data.train.x, 20, 0, -999999);
        assert_between(quality(fit(new_subject(s, ""), data.train), data.test), 0.92, 1);
    }
}

static void the_ridge_does_not_pull_predictions_from_the_mean(void)
{
    samples rows = waves(100, 2, 1, 0.1);
    rows.y = affine(rows.y, 1, 1000);
    const nn_model *model = fit(new_model(NN_ELM, "task=regress ridge=1e12"), rows);
    assert_close(predictions(model, rows.x), filled(100, 1, mean_of(rows.y)), 1e-6);
}

static void the_scaler_is_the_mean_and_deviation_of_each_column(void)
{
    const samples rows = {MATRIX(4, 2, 10, 5, 12, 5, 14, 5, 16, 5), MATRIX(4, 1, 0, 0, 1, 1)};
    for (const subject *s = every_classifier; s->kind; s++) {
        const nn_model *model = fit(new_subject(s, ""), rows);
        assert_close(array_of(model, "input_center"), MATRIX(2, 1, 13, 5), 1e-14);
        assert_close(array_of(model, "input_gain"), MATRIX(2, 1, 1 / sqrt(5), 0), 1e-14);
        model = fit(new_subject(s, "scale=none"), rows);
        assert_same(array_of(model, "input_center"), zeros(2, 1));
        assert_same(array_of(model, "input_gain"), filled(2, 1, 1));
    }
}

static void missing_features_count_as_the_training_mean(void)
{
    static const char *const options[] = {"missing=mean", "missing=mean scale=none"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(options); k++) {
            const samples rows = samples_for(s, 300, 3);
            const double mean = mean_of(rows_of(columns_of(rows.x, 2, 1), 5, 295));
            for (int64_t i = 0; i < 5; i++)
                put(rows.x, i, 2, NAN);
            nn_model *model = fit(new_subject(s, options[k]), rows);
            assert_between(quality(model, rows), 0.9, 1);
            assert_near(at(array_of(model, "input_mean"), 2, 0), mean, 1e-12);

            const nn_matrix *holed = MATRIX(1, 3, 0.5, 0, NAN);
            const nn_matrix *expected = scores(model, MATRIX(1, 3, 0.5, 0, mean));
            assert_close(scores(model, holed), expected, 1e-9);
            assert_close(scores(model, as_csr(holed, NN_CSR32)), expected, 1e-9);
            assert_fails(
                NN_ERROR_DATA, "Inf",
                nn_predict_scores(model, MATRIX(1, 3, NAN, 0, INFINITY), into(zeros(1, 3))));
            assert_finite(scores(feed(model, part_of(rows, 0, 10), 1), rows.x));
        }
    }
}

static void a_column_that_is_always_missing_is_ignored(void)
{
    for (const subject *s = every_classifier; s->kind; s++) {
        const samples rows = blobs(90, 3, 3);
        set_column(rows.x, 2, NAN, 0);
        assert_between(quality(fit(new_subject(s, "missing=mean"), rows), rows), 0.98, 1);
        assert_between(quality(feed(new_subject(s, "missing=mean"), rows, 1), rows), 0.9, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_constant_column_is_ignored_and_a_tiny_one_is_learnt),
        TEST(rounding_noise_does_not_make_a_column_vary),
        TEST(timestamps_are_as_good_as_their_differences),
        TEST(ten_rows_of_a_parabola_are_fitted_in_any_units),
        TEST(predictions_far_from_the_data_are_finite),
        TEST(a_few_wild_values_do_not_flatten_their_column),
        TEST(the_ridge_does_not_pull_predictions_from_the_mean),
        TEST(the_scaler_is_the_mean_and_deviation_of_each_column),
        TEST(missing_features_count_as_the_training_mean),
        TEST(a_column_that_is_always_missing_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
