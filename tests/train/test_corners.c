/* Odd shapes and degenerate data, with the default options. */
#include "support/models.h"

static nn_model *default_model(const subject *s)
{
    return new_model(s->kind, text("task=%s", s->task));
}

/* The model can do all that any other can. */
static void check_usable(nn_model *model, samples rows)
{
    const nn_matrix *found = scores(model, rows.x);
    assert_finite(found);
    assert_same(scores(reloaded(model), rows.x), found);
    if (count_of(model, "n_classes") > 0)
        assert_between(mean_of(probabilities(model, rows.x)), 0, 1);
    assert_finite(scores(feed(model, rows, 3), rows.x));
}

static void every_small_shape_trains(void)
{
    static const int64_t shapes[][2] = {{2, 1}, {3, 1}, {3, 200}, {4, 2}, {17, 1}, {10, 33}};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(shapes); k++) {
            note_case("%d x %d, float%d", (int)shapes[k / 2][0], (int)shapes[k / 2][1],
                      k % 2 ? 32 : 64);
            const samples rows = samples_for(s, shapes[k / 2][0], shapes[k / 2][1]);
            check_usable(fit(default_model(s), k % 2 ? in_float32(rows) : rows), rows);
        }
    }
}

static void two_rows_are_told_apart(void)
{
    const samples rows = {MATRIX(2, 1, 3, 4), MATRIX(2, 1, 0, 1)};
    for (const subject *s = every_classifier; s->kind; s++)
        assert_same(predictions(fit(default_model(s), rows), rows.x), rows.y);
}

static void one_row_or_a_constant_target_is_predicted_back(void)
{
    for (const subject *s = every_regressor; s->kind; s++) {
        for (int64_t n_rows = 1; n_rows <= 50; n_rows += 49) {
            const samples rows = {uniform_matrix(n_rows, 3, -1, 1), filled(n_rows, 2, 14.62)};
            nn_model *model = fit(default_model(s), rows);
            assert_close(predictions(model, rows.x), rows.y, 0.02);
            check_usable(model, rows);
        }
    }
}

static void a_constant_target_is_predicted_back_in_any_units(void)
{
    for (const subject *s = every_regressor; s->kind; s++) {
        for (int power = -30; power <= 30; power += 20) {
            const samples rows = {uniform_matrix(50, 3, -1, 1), filled(50, 1, pow(10, power))};
            assert_same(predictions(fit(default_model(s), rows), rows.x), rows.y);
        }
    }
}

static void check_constant_features(const subject *s, double value, double commonest, double other)
{
    note_case("features of %g, mostly the label %g", value, commonest);
    nn_matrix *y = stacked(filled(30, 1, commonest), filled(10, 1, other));
    const samples rows = shuffled((samples){filled(40, 3, value), y});
    nn_model *model = fit(default_model(s), (samples){as_csr(rows.x, NN_CSR32), rows.y});
    assert_close(predictions(model, rows.x), filled(40, 1, regresses(s) ? mean_of(y) : commonest),
                 0.03);
    check_usable(model, rows);
}

static void constant_features_give_the_commonest_label_or_the_mean(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        check_constant_features(s, 0, 1, 0);
        check_constant_features(s, 5, 1, 0);
        check_constant_features(s, 5, 0, 1);
    }
}

static void a_class_of_one_row_or_of_no_weight_is_kept(void)
{
    const samples rows = joined(blobs(60, 2, 2), (samples){MATRIX(1, 2, 0, 9), MATRIX(1, 1, 5)});
    const nn_fit_context *weights = row_weights(stacked(filled(60, 1, 1), zeros(1, 1)));
    for (const subject *s = every_classifier; s->kind; s++) {
        nn_model *const models[] = {fit(default_model(s), rows),
                                    fit_with(default_model(s), rows, weights)};
        for (int64_t m = 0; m < COUNT(models); m++) {
            assert_same(array_of(models[m], "labels"), MATRIX(3, 1, 0, 1, 5));
            assert_between(quality(models[m], part_of(rows, 0, 60)), 0.98, 1);
            check_usable(models[m], rows);
        }
    }
}

static void duplicated_columns_and_rows_do_no_harm(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        samples rows = samples_for(s, 100, 3);
        rows.x = transposed(stacked(transposed(rows.x), transposed(rows.x)));
        assert_between(quality(fit(default_model(s), joined(rows, rows)), rows), 0.95, 1);
    }
}

/* Each row's copy would make interpolating the noise look perfect to validation. */
static void repeated_noisy_rows_are_not_overfitted(void)
{
    const split data = split_at(waves(700, 6, 1, 0.4), 100);
    for (const subject *s = every_regressor; s->kind; s++) {
        const double once = rmse_on(fit(default_model(s), data.train), data.test);
        const samples thrice = joined(data.train, joined(data.train, data.train));
        assert_between(rmse_on(fit(default_model(s), thrice), data.test), 0, 1.05 * once);
    }
    nn_model *stream = new_model(NN_ELM, "task=regress");
    const double once = rmse_on(feed(stream, data.train, 100), data.test);
    assert_between(rmse_on(feed(stream, data.train, 100), data.test), 0, 1.05 * once);
}

/* No row's target follows from the others', so its copies are all that there is to go by. */
static void a_table_of_few_patterns_is_learnt_by_heart(void)
{
    const samples rows = {zeros(160, 4), zeros(160, 1)};
    for (int64_t i = 0; i < 160; i++) {
        for (int j = 0; j < 4; j++)
            put(rows.x, i, j, (double)(i >> j & 1));
        put(rows.y, i, 0, __builtin_parity(i & 15));
    }
    for (const subject *s = every_regressor; s->kind; s++)
        assert_between(quality(fit(default_model(s), rows), rows), 0.99, 1);
}

static void multilabel_models_answer_each_label_by_itself(void)
{
    const split data = split_at(flags(900, 4, 3), 600);
    for (int64_t i = 0; i < 900; i++)
        put(data.train.y, i, 2, 0); /* a label that never occurs */
    for (int32_t kind = NN_MLP; kind <= NN_ELM; kind++) {
        const nn_model *model = fit(new_model(kind, "task=multilabel"), data.train);
        assert_between(quality(model, data.test), 0.96, 1);
        assert_close(probabilities(model, data.test.x), predictions(model, data.test.x), 0.5);
        assert_same(columns_of(predictions(model, data.test.x), 2, 1), zeros(300, 1));
    }
}

/* The rows that it starts with say nothing of the target's size. */
static void a_stream_learns_a_target_that_was_constant_at_first(void)
{
    for (const subject *s = every_regressor; s->kind; s++) {
        samples all = waves(3500, 2, 1, 0.02);
        all.y = affine(all.y, 1e4, 0);
        for (int64_t i = 0; i < 40; i++)
            put(all.y, i, 0, 0);
        const split data = split_at(all, 3000);
        assert_between(quality(feed(new_subject(s, ""), data.train, 10), data.test), 0.9, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_small_shape_trains),
        TEST(two_rows_are_told_apart),
        TEST(one_row_or_a_constant_target_is_predicted_back),
        TEST(a_constant_target_is_predicted_back_in_any_units),
        TEST(constant_features_give_the_commonest_label_or_the_mean),
        TEST(a_class_of_one_row_or_of_no_weight_is_kept),
        TEST(duplicated_columns_and_rows_do_no_harm),
        TEST(repeated_noisy_rows_are_not_overfitted),
        TEST(a_table_of_few_patterns_is_learnt_by_heart),
        TEST(multilabel_models_answer_each_label_by_itself),
        TEST(a_stream_learns_a_target_that_was_constant_at_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
