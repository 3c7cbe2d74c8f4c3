/* Every way to predict gives the same answer. */
#include "support/models.h"

static void check_rows_match_batch(const nn_model *model, const nn_matrix *x)
{
    const int64_t n_outputs = count_of(model, "n_outputs");
    const int has_label = count_of(model, "n_classes") > 0;
    const nn_matrix *labels = predictions(model, x);
    nn_matrix *batch = as_type(zeros(x->rows, n_outputs), x->type);
    assert_ok(nn_predict_scores(model, x, into(batch)));
    for (int64_t i = 0; i < x->rows; i++) {
        const void *row = rows_of(x, i, 1)->values;
        nn_matrix *single = as_type(zeros(1, n_outputs), x->type);
        void *out = into(single)->values;
        int64_t label = 0;
        int64_t *wanted = has_label ? &label : NULL;
        assert_ok(x->type == NN_F32
                      ? nn_predict_row_f32(model, row, x->cols, wanted, out, n_outputs)
                      : nn_predict_row_f64(model, row, x->cols, wanted, out, n_outputs));
        assert_same(single, rows_of(batch, i, 1));
        assert_true(!has_label || (double)label == at(labels, i, 0));
    }
    const nn_matrix *all = scores(model, x);
    for (int64_t count = 1; count < x->rows; count += 4)
        assert_same(scores(model, rows_of(x, 1, count)), rows_of(all, 1, count));
}

static void a_row_alone_and_in_any_batch_agree_to_the_bit(void)
{
    static const char *const activations[] = {"identity", "sign", "tanh", "sigmoid", "relu"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int trial = 0; trial < 10; trial++) {
            const int64_t cols = 1 + draw_index(trial < 8 ? 70 : 1500);
            note_case("%d features", (int)cols);
            const samples rows = samples_for(s, trial % 3 ? 137 : 37, cols);
            nn_model *model = new_subject(s, s->kind == NN_MLP ? "epochs=1" : "");
            if (s->kind != NN_PERCEPTRON)
                set_options(model, text("activation=%s hidden=%d", activations[trial % 5],
                                        1 + (int)draw_index(trial ? 150 : 1100)));
            fit(model, trial % 2 ? in_float32(rows) : rows);
            check_rows_match_batch(model, rows.x);
            check_rows_match_batch(model, in_float32(rows).x);
        }
    }
}

/* A large batch takes another route through the kernels than a few rows do. */
static void check_few_rows_match_many(const nn_model *model, const nn_matrix *x, int has_chances)
{
    const nn_matrix *labels = predictions(model, x);
    const nn_matrix *chances = has_chances ? probabilities(model, x) : NULL;
    for (int64_t first = 0; first < x->rows; first += 10) {
        const nn_matrix *few = rows_of(x, first, 10);
        assert_same(predictions(model, few), rows_of(labels, first, 10));
        if (has_chances)
            assert_same(probabilities(model, few), rows_of(chances, first, 10));
    }
}

static void labels_and_probabilities_do_not_depend_on_the_batch(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 150, 9);
        check_few_rows_match_many(fit(new_subject(s, ""), rows), rows.x, !regresses(s));
    }
    for (const subject *s = every_classifier; s->kind; s++) {
        for (int64_t n_classes = 2; n_classes < 40; n_classes += n_classes / 2) {
            note_case("%d classes", (int)n_classes);
            const samples rows = blobs(150, 5, n_classes);
            check_few_rows_match_many(fit(new_subject(s, ""), in_float32(rows)), rows.x, 1);
        }
    }
}

static void the_number_of_threads_changes_no_prediction(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = in_float32(samples_for(s, 20011, 70));
        nn_model *model = fit(new_subject(s, "threads=1"), part_of(rows, 0, 100));
        const nn_matrix *serial = scores(model, rows.x);
        for (int threads = 2; threads <= 7; threads += 5) {
            assert_ok(nn_set_int(model, "threads", threads));
            assert_same(scores(model, rows.x), serial);
        }
    }
}

/* Sums are split differently among the threads, so the last bits may differ. */
static void the_number_of_threads_changes_no_fit_beyond_rounding(void)
{
    static const subject large[] = {{NN_PERCEPTRON, "classify", "epochs=2"},
                                    {NN_MLP, "classify", "hidden=200 epochs=1 batch_size=4000"},
                                    {NN_ELM, "regress", "hidden=200 solver=gram ridge=1"},
                                    {NN_ELM, "classify", "hidden=200 solver=svd"},
                                    {0}};
    for (const subject *s = large; s->kind; s++) {
        const samples rows = samples_for(s, 12001, 70);
        const nn_matrix *x = rows_of(rows.x, 0, 200);
        const nn_model *parallel = fit(new_subject(s, "threads=3"), rows);
        assert_close(scores(parallel, x), scores(fit(new_subject(s, "threads=1"), rows), x), 1e-8);
        assert_unchanged(fit(new_subject(s, "threads=3"), rows), saved(parallel));
    }
}

static void a_tie_goes_to_the_lower_label_everywhere(void)
{
    static const char *const precisions[] = {"precision=float32", "precision=float64"};
    const struct {
        nn_matrix *layer;
        double label;
    } cases[] = {{MATRIX(3, 1, -1, 0.5, 0.25), -1}, {MATRIX(3, 3, -9, 1, 0, 0, 0, 1, 0, 0, 0), 1}};
    nn_matrix *x = filled(70, 2, 1);
    for (int64_t i = 0; i < 70; i++)
        put(x, i, 1, 2);
    for (int64_t k = 0; k < 2 * COUNT(cases); k++) {
        for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
            nn_model *model = new_model(kind, precisions[k % 2]);
            if (kind != NN_PERCEPTRON) {
                set_options(model, "activation=relu");
                with_layer(model, 0, stacked(zeros(1, 2), identity(2)));
            }
            with_layer(model, kind != NN_PERCEPTRON, cases[k / 2].layer);
            assert_same(predictions(model, x), filled(70, 1, cases[k / 2].label));
            assert_same(predictions(model, as_csr(x, NN_CSR32)), filled(70, 1, cases[k / 2].label));
            check_rows_match_batch(model, x);
        }
    }
}

static void check_label_is_most_probable(const nn_model *model, const nn_matrix *x)
{
    const nn_matrix *chances = probabilities(model, x);
    const nn_matrix *labels = predictions(model, x);
    for (int64_t i = 0; i < x->rows; i++) {
        assert_near(mean_of(rows_of(chances, i, 1)) * (double)chances->cols, 1, 1e-6);
        for (int64_t k = 0; k < chances->cols; k++)
            assert_between(at(chances, i, k), 0, at(chances, i, (int64_t)at(labels, i, 0)));
    }
}

static void labels_are_the_most_probable_and_confidence_is_honest(void)
{
    for (int64_t n_classes = 2; n_classes <= 4; n_classes += 2) {
        const samples all = blobs(6000, 2, n_classes);
        for (int64_t k = 0; k < 12000; k++)
            put(all.x, k / 2, k % 2, at(all.x, k / 2, k % 2) + 3 * draw_normal());
        const split data = split_at(all, 2000);
        for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
            note_case("%d classes", (int)n_classes);
            nn_model *const models[] = {fit(new_model(kind, ""), in_float32(data.train)),
                                        feed(new_model(kind, "warmup_rows=300"), data.train, 20)};
            for (int64_t m = 0; m < COUNT(models); m++) {
                check_label_is_most_probable(models[m], data.test.x);
                check_label_is_most_probable(models[m], affine(rows_of(all.x, 0, 99), 1e4, 0));
                assert_between(calibration_error(models[m], data.test), 0, 0.05);
            }
        }
    }
}

static void a_prediction_fills_only_the_rows_asked_for(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 20, 3);
        const nn_model *model = fit(new_subject(s, ""), rows);
        nn_matrix *roomy = filled(20, 3, 7);
        assert_ok(nn_predict_scores(model, rows_of(rows.x, 0, 0), into(roomy)));
        assert_same(roomy, filled(20, 3, 7));
        assert_ok(nn_predict_scores(model, rows_of(rows.x, 0, 5), into(roomy)));
        assert_same(roomy, stacked(scores(model, rows_of(rows.x, 0, 5)), filled(15, 3, 7)));
    }
}

static void a_model_refuses_answers_that_it_does_not_have(void)
{
    const samples rows = blobs(9, 2, 3);
    const nn_output *out = into(zeros(9, 1));
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++)
        assert_fails(NN_ERROR_STATE, "fit", nn_predict(new_model(kind, ""), rows.x, out));
    assert_fails(NN_ERROR_STATE, "no hidden layer",
                 nn_transform(fit(new_model(NN_PERCEPTRON, ""), rows), rows.x, out));
    for (const subject *s = every_regressor; s->kind; s++) {
        const nn_model *model = fit(new_subject(s, ""), rows);
        assert_fails(NN_ERROR_STATE, "no probabilities", nn_predict_proba(model, rows.x, out));
        assert_fails(NN_ERROR_ARGUMENT, "no label",
                     nn_predict_row_f64(model, rows.x->values, 2, &(int64_t){0}, NULL, 0));
    }
}

static void scores_that_overflow_are_refused_alone_and_in_a_batch(void)
{
    const double w = 1e30;
    nn_model *model = new_model(NN_MLP, "precision=float32");
    with_layer(model, 0, MATRIX(3, 2, 0, 0, w, w, w, -w));
    with_layer(model, 1, MATRIX(3, 3, 0, 0, 0, w, -w, 0, -w, w, 1));
    for (int64_t n_rows = 1; n_rows <= 129; n_rows += 32) {
        nn_matrix *x = zeros(n_rows, 2);
        assert_finite(probabilities(model, x));
        put(x, n_rows / 3, 0, 1e10);
        assert_fails(NN_ERROR_NUMERIC, "overflowed", nn_predict(model, x, into(zeros(n_rows, 1))));
        assert_fails(NN_ERROR_NUMERIC, "overflowed",
                     nn_predict_proba(model, x, into(zeros(n_rows, 3))));
    }
    int64_t label = 0;
    assert_fails(NN_ERROR_NUMERIC, "overflowed",
                 nn_predict_row_f64(model, (double[]){1e10, 1}, 2, &label, NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_row_alone_and_in_any_batch_agree_to_the_bit),
        TEST(labels_and_probabilities_do_not_depend_on_the_batch),
        TEST(the_number_of_threads_changes_no_prediction),
        TEST(the_number_of_threads_changes_no_fit_beyond_rounding),
        TEST(a_tie_goes_to_the_lower_label_everywhere),
        TEST(labels_are_the_most_probable_and_confidence_is_honest),
        TEST(a_prediction_fills_only_the_rows_asked_for),
        TEST(a_model_refuses_answers_that_it_does_not_have),
        TEST(scores_that_overflow_are_refused_alone_and_in_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
