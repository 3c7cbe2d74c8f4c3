/* Input that cannot be used gets a clear error, and leaves the model as it was. */
#include "support/models.h"

#include <string.h>

typedef nn_status train_fn(nn_model *, const nn_matrix *, const nn_matrix *,
                           const nn_fit_context *);

static const double non_numbers[] = {NAN, INFINITY, -INFINITY};

static nn_matrix *spoiled(const nn_matrix *m, int64_t row, int64_t col, double value)
{
    nn_matrix *copy = as_type(m, m->type);
    put(copy, row, col, value);
    return copy;
}

/* Both training calls refuse: on a new model, a fitted one and a stream that still holds rows. */
static void check_training_refuses(const subject *s, samples good, samples bad,
                                   const nn_fit_context *context, nn_status status,
                                   const char *words)
{
    nn_model *const models[] = {new_subject(s, ""), fit(new_subject(s, ""), good),
                                feed(new_subject(s, ""), good, 16)};
    for (int64_t m = 0; m < COUNT(models); m++) {
        const snapshot before = saved(models[m]);
        assert_fails(status, words, nn_fit(models[m], bad.x, bad.y, context));
        assert_fails(status, words, nn_partial_fit(models[m], bad.x, bad.y, context));
        assert_unchanged(models[m], before);
    }
}

static void training_names_a_feature_that_is_not_finite(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 40, 5);
        for (int64_t k = 0; k < COUNT(non_numbers); k++) {
            nn_matrix *x = spoiled(good.x, 37, 3, non_numbers[k]);
            nn_matrix *const forms[] = {x, as_strided(x, NN_F32, 1, 40), as_csr(x, NN_CSR32)};
            const subject strict = {s->kind, s->task, text("%s missing=error", s->options)};
            for (int64_t f = 0; f < COUNT(forms); f++)
                check_training_refuses(isnan(non_numbers[k]) ? &strict : s, good,
                                       (samples){forms[f], good.y}, NULL, NN_ERROR_DATA,
                                       "row 37, column 3");
        }
    }
}

static void training_names_a_target_or_weight_that_is_not_finite(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 40, 5);
        const int64_t last = good.y->cols - 1;
        for (int64_t k = 0; k < COUNT(non_numbers); k++) {
            const samples bad = {good.x, spoiled(good.y, 21, last, non_numbers[k])};
            check_training_refuses(s, good, bad, NULL, NN_ERROR_DATA,
                                   text("row 21, column %d", (int)last));
            const nn_matrix *weights = spoiled(filled(40, 1, 1), 9, 0, non_numbers[k]);
            check_training_refuses(s, good, good, row_weights(weights), NN_ERROR_DATA, "row 9");
        }
    }
}

static void training_refuses_a_feature_too_large_to_square(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 40, 5);
        nn_model *model = new_subject(s, "");
        assert_fails(NN_ERROR_DATA, "row 2, column 1",
                     nn_fit(model, spoiled(good.x, 2, 1, 1e200), good.y, NULL));
    }
}

static void check_prediction_refuses(const nn_model *model, const nn_matrix *x, nn_status status,
                                     const char *words)
{
    const nn_output *three = into(zeros(x->rows, 3));
    const nn_output *one = into(zeros(x->rows, 1));
    const int is_regressor = strcmp(text_of(model, "fitted_task"), "regress") == 0;
    assert_fails(status, words, nn_predict(model, x, count_of(model, "n_classes") ? one : three));
    assert_fails(status, words, nn_predict_scores(model, x, three));
    if (!is_regressor)
        assert_fails(status, words, nn_predict_proba(model, x, three));
    if (is_regressor && strcmp(text_of(model, "kind"), "elm") == 0)
        assert_fails(status, words, nn_predict_interval(model, x, 0.9, three, three));
    if (count_of(model, "n_layers") > 1)
        assert_fails(status, words,
                     nn_transform(model, x, into(zeros(x->rows, count_of(model, "n_hidden")))));
}

static void check_prediction_names_non_numbers(const nn_model *model, const nn_matrix *good)
{
    for (int64_t k = 0; k < COUNT(non_numbers); k++) {
        for (int64_t col = 0; col < good->cols; col += 2) {
            const nn_matrix *x = spoiled(good, 37, col, non_numbers[k]);
            const char *place = text("row 37, column %d", (int)col);
            check_prediction_refuses(model, x, NN_ERROR_DATA, place);
            check_prediction_refuses(model, as_strided(x, NN_F32, 1, 40), NN_ERROR_DATA, place);
            check_prediction_refuses(model, as_csr(x, NN_CSR64), NN_ERROR_DATA, place);

            const nn_matrix *row = rows_of(x, 37, 1);
            place = text("column %d", (int)col);
            assert_fails(NN_ERROR_DATA, place,
                         nn_predict_row_f64(model, row->values, 5, NULL, (double[3]){0}, 3));
            assert_fails(
                NN_ERROR_DATA, place,
                nn_predict_row_f32(model, as_type(row, NN_F32)->values, 5, NULL, (float[3]){0}, 3));
        }
    }
}

/* Saturating units would hide the value, and so would the zero gain of the constant column. */
static void prediction_names_a_feature_that_is_not_finite(void)
{
    static const char *const options[] = {"", "scale=none", "precision=float32", "activation=sign",
                                          "activation=tanh"};
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 40, 5);
        for (int64_t i = 0; i < 40; i++)
            put(good.x, i, 4, 7);
        for (int64_t k = 0; k < (s->kind == NN_PERCEPTRON ? 3 : COUNT(options)); k++)
            check_prediction_names_non_numbers(fit(new_subject(s, options[k]), good), good.x);
    }
}

static void the_first_bad_row_is_named_whatever_the_threads(void)
{
    const samples s = blobs(60000, 16, 3);
    const nn_model *model = fit(new_model(NN_ELM, "hidden=128 threads=4"), part_of(s, 0, 300));
    put(s.x, 29000, 7, NAN);
    put(s.x, 31000, 2, NAN);
    check_prediction_refuses(model, s.x, NN_ERROR_DATA, "row 29000, column 7");
    assert_fails(NN_ERROR_DATA, "row 29000, column 7",
                 nn_fit(new_model(NN_ELM, "threads=4 missing=error"), s.x, s.y, NULL));
}

static void a_fit_needs_two_classes(void)
{
    for (const subject *s = every_classifier; s->kind; s++) {
        nn_model *model = fit(new_subject(s, ""), blobs(30, 2, 2));
        const snapshot before = saved(model);
        const samples one = {uniform_matrix(9, 2, 0, 1), filled(9, 1, 42)};
        assert_fails(NN_ERROR_DATA, "only one class", nn_fit(model, one.x, one.y, NULL));
        assert_non_null(strstr(nn_last_error(), "nn_partial_fit"));
        assert_unchanged(model, before);
    }
}

static void real_targets_are_not_labels(void)
{
    static const double not_labels[] = {0.5, -1e-9, 0x1p63, -1e300};
    for (const subject *s = every_classifier; s->kind; s++) {
        const samples good = blobs(30, 2, 3);
        for (int64_t k = 0; k < COUNT(not_labels); k++)
            check_training_refuses(s, good, (samples){good.x, spoiled(good.y, 4, 0, not_labels[k])},
                                   NULL, NN_ERROR_DATA, "task = regress");
    }
}

static void multilabel_targets_are_zero_or_one(void)
{
    const samples s = flags(20, 3, 3);
    for (int32_t kind = NN_MLP; kind <= NN_ELM; kind++)
        assert_fails(NN_ERROR_DATA, "row 5, column 2",
                     nn_fit(new_model(kind, "task=multilabel"), s.x, spoiled(s.y, 5, 2, -1), NULL));
}

static void training_refuses_shapes_that_do_not_agree(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 30, 4);
        const struct {
            samples bad;
            const nn_fit_context *context;
            nn_status status;
            const char *words;
        } cases[] = {
            {part_of(good, 0, 0), NULL, NN_ERROR_DATA, "no rows"},
            {{columns_of(good.x, 0, 0), good.y}, NULL, NN_ERROR_DATA, "no columns"},
            {{good.x, columns_of(good.y, 0, 0)}, NULL, NN_ERROR_ARGUMENT, "no columns"},
            {{good.x, rows_of(good.y, 0, 29)}, NULL, NN_ERROR_ARGUMENT, "30 rows, but y has 29"},
            {{good.x, as_csr(good.y, NN_CSR32)}, NULL, NN_ERROR_ARGUMENT, "must be dense"},
            {good, row_weights(filled(29, 1, 1)), NN_ERROR_ARGUMENT, "29 values, but needs 30"},
            {good, row_weights(filled(30, 1, -1)), NN_ERROR_DATA, "negative"},
        };
        for (int64_t k = 0; k < COUNT(cases); k++)
            check_training_refuses(s, good, cases[k].bad, cases[k].context, cases[k].status,
                                   cases[k].words);
    }
}

static void the_wrong_number_of_columns_is_refused_with_both_sizes(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        nn_model *model = fit(new_subject(s, ""), samples_for(s, 30, 4));
        const snapshot before = saved(model);
        for (int cols = 3; cols <= 5; cols += 2) {
            const samples bad = samples_for(s, 6, cols);
            const char *words = text("%d columns, but the model has 4", cols);
            check_prediction_refuses(model, bad.x, NN_ERROR_ARGUMENT, words);
            assert_fails(NN_ERROR_ARGUMENT, words, nn_partial_fit(model, bad.x, bad.y, NULL));
            assert_fails(NN_ERROR_ARGUMENT, words,
                         nn_predict_row_f64(model, bad.x->values, cols, NULL, (double[3]){0}, 3));
        }
        const samples two_targets = flags(6, 4, 2);
        assert_fails(NN_ERROR_ARGUMENT, "y has 2 columns",
                     nn_partial_fit(model, two_targets.x, two_targets.y, NULL));
        assert_unchanged(model, before);
    }
}

static void an_output_too_small_is_refused_and_left_alone(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 30, 4);
        const nn_model *model = fit(new_subject(s, ""), rows);
        nn_matrix *small = filled(29, 3, 7);
        assert_fails(NN_ERROR_ARGUMENT, "29 x 3, but needs 30 x 3",
                     nn_predict_scores(model, rows.x, into(small)));
        assert_fails(NN_ERROR_ARGUMENT, "30 x 2, but needs 30 x ",
                     nn_predict(model, rows.x, into(zeros(30, 2))));
        assert_fails(NN_ERROR_ARGUMENT, "is 2, but the model has 3",
                     nn_predict_row_f64(model, rows.x->values, 4, NULL, into(small)->values, 2));
        assert_fails(NN_ERROR_ARGUMENT, "NN_F32 or NN_F64",
                     nn_predict_scores(model, rows.x, into(as_type(zeros(30, 3), NN_I64))));
        assert_same(small, filled(29, 3, 7));
    }
}

static void malformed_views_are_refused(void)
{
    static const double values[] = {1, 2, 3, 4};
    static const int32_t starts[] = {0, 1, 2};
    static const int32_t cols[] = {0, 1};
    const struct {
        nn_matrix x;
        const char *words;
    } cases[] = {
        {{0}, "format 0"},
        {nn_matrix_strided(9, values, 2, 2, 2, 1), "type 9"},
        {nn_matrix_f64(values, -2, 2), "negative"},
        {nn_matrix_f64(NULL, 2, 2), "NULL"},
        {nn_matrix_strided(NN_F64, values, 2, 2, INT64_MIN, 1), "strides"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, starts, (int32_t[]){0, 2}, 2), "column 2"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, starts, (int32_t[]){-1, 0}, 2), "column -1"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, (int32_t[]){0, 2, 1}, cols, 2), "starts[2]"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, (int32_t[]){-1, 1, 2}, cols, 2),
         "starts[0]"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, starts, cols, 1), "n_values = 1"},
        {nn_matrix_csr(NN_CSR32, NN_F64, values, 2, 2, NULL, cols, 2), "NULL"},
    };
    for (const subject *s = every_classifier; s->kind; s++) {
        const samples good = blobs(9, 2, 3);
        const nn_model *model = fit(new_subject(s, ""), good);
        for (int64_t k = 0; k < COUNT(cases); k++) {
            nn_matrix x = cases[k].x;
            check_training_refuses(s, good, (samples){&x, rows_of(good.y, 0, 2)}, NULL,
                                   NN_ERROR_ARGUMENT, cases[k].words);
            assert_fails(NN_ERROR_ARGUMENT, cases[k].words,
                         nn_predict(model, &x, into(zeros(2, 1))));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(training_names_a_feature_that_is_not_finite),
        TEST(training_names_a_target_or_weight_that_is_not_finite),
        TEST(training_refuses_a_feature_too_large_to_square),
        TEST(prediction_names_a_feature_that_is_not_finite),
        TEST(the_first_bad_row_is_named_whatever_the_threads),
        TEST(a_fit_needs_two_classes),
        TEST(real_targets_are_not_labels),
        TEST(multilabel_targets_are_zero_or_one),
        TEST(training_refuses_shapes_that_do_not_agree),
        TEST(the_wrong_number_of_columns_is_refused_with_both_sizes),
        TEST(an_output_too_small_is_refused_and_left_alone),
        TEST(malformed_views_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
