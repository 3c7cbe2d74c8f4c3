/* Weights in and out, in the caller's units. */
#include "support/models.h"

static void given_weights_solve_xor_with_no_training(void)
{
    const struct {
        const char *options;
        nn_matrix *output, *hidden;
    } cases[] = {
        {"activation=sign", MATRIX(3, 1, 0.5, -1, -1), MATRIX(1, 2, -1, 1)},
        {"activation=tanh", MATRIX(3, 1, 0.75, -0.9, -0.9), MATRIX(1, 2, tanh(-0.3), tanh(1.3))},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        nn_model *model = new_model(NN_MLP, cases[k].options);
        with_layer(model, 0, MATRIX(3, 2, 0.5, 0.5, -1, 1, 1, -1));
        assert_int_equal(count_of(model, "fitted"), 0);
        with_layer(model, 1, cases[k].output);
        assert_between(quality(model, reference_samples("xor")), 1, 1);
        assert_close(hidden_values(model, MATRIX(1, 2, 0.9, 0.1)), cases[k].hidden, 1e-15);
    }
}

static void each_activation_follows_its_formula(void)
{
    const struct {
        const char *options;
        nn_matrix *expected;
    } cases[] = {
        {"activation=identity", MATRIX(4, 1, -2, 0, 0.5, 800)},
        {"activation=sign", MATRIX(4, 1, -1, 0, 1, 1)},
        {"activation=tanh", MATRIX(4, 1, tanh(-2), 0, tanh(0.5), 1)},
        {"activation=sigmoid", MATRIX(4, 1, 1 / (1 + exp(2)), 0.5, 1 / (1 + exp(-0.5)), 1)},
        {"activation=relu", MATRIX(4, 1, 0, 0, 0.5, 800)},
    };
    const nn_matrix *same = MATRIX(2, 1, 0, 1);
    for (int64_t k = 0; k < COUNT(cases); k++) {
        const nn_model *model =
            with_layer(with_layer(new_model(NN_ELM, cases[k].options), 0, same), 1, same);
        assert_close(scores(model, cases[0].expected), cases[k].expected, 1e-15);
    }
}

static nn_matrix *apply_layer(const nn_matrix *layer, const nn_matrix *x, int is_hidden)
{
    nn_matrix *result = zeros(x->rows, layer->cols);
    for (int64_t i = 0; i < x->rows; i++) {
        for (int64_t j = 0; j < layer->cols; j++) {
            double sum = at(layer, 0, j);
            for (int64_t k = 0; k < x->cols; k++)
                sum += at(x, i, k) * at(layer, k + 1, j);
            put(result, i, j, is_hidden ? tanh(sum) : sum);
        }
    }
    return result;
}

static samples in_odd_units(const subject *s)
{
    const samples rows = samples_for(s, 60, 5);
    return (samples){affine(rows.x, 30, 100), regresses(s) ? affine(rows.y, 7, -40) : rows.y};
}

static void the_layers_of_a_fitted_model_give_its_scores(void)
{
    static const char *const options[] = {[NN_PERCEPTRON] = "",
                                          [NN_MLP] = "activation=tanh hidden=13,37,5",
                                          [NN_ELM] = "ridge=0.01 init=normal"};
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = in_odd_units(s);
        const nn_model *model = fit(new_subject(s, options[s->kind]), rows);
        nn_model *rebuilt = new_subject(s, options[s->kind]);
        const int64_t n_layers = count_of(model, "n_layers");
        const nn_matrix *values = rows.x;
        for (int64_t k = 0; k < n_layers; k++) {
            if (k > 0 && k == n_layers - 1)
                assert_close(hidden_values(model, rows.x), values, 1e-10);
            values = apply_layer(layer_of(model, k), values, k < n_layers - 1);
            with_layer(rebuilt, k, layer_of(model, k));
        }
        assert_close(scores(model, rows.x), values, 1e-9);
        assert_close(scores(reloaded(rebuilt), rows.x), values, 1e-9);
    }
}

static void replacing_one_layer_keeps_the_others_and_the_labels(void)
{
    for (const subject *s = every_classifier; s->kind; s++) {
        samples rows = in_odd_units(s);
        rows.y = affine(rows.y, 10, 3);
        nn_model *model = fit(new_subject(s, s->kind == NN_ELM ? "init=normal" : ""), rows);
        const nn_matrix *before = scores(model, rows.x);
        const int64_t last = count_of(model, "n_layers") - 1;
        with_layer(model, last, affine(layer_of(model, last), 2, 0));
        assert_close(scores(model, rows.x), affine(before, 2, 0), 1e-8);
        assert_same(array_of(model, "labels"), MATRIX(3, 1, 3, 13, 23));
    }
}

static void training_starts_from_the_given_layers(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        if (s->kind == NN_ELM)
            continue;
        const samples rows = in_odd_units(s);
        nn_model *model = fit(new_subject(s, ""), rows);
        with_layer(model, 0, layer_of(model, 0));
        const nn_matrix *before = scores(model, rows.x);
        set_options(model, "learning_rate=1e-30 epochs=1");
        assert_close(scores(feed(clone_of(model, NN_CLONE_ALL), rows, 9), rows.x), before, 1e-8);
        assert_close(scores(fit(model, rows), rows.x), before, 1e-8);
    }
}

static void an_elm_keeps_its_given_hidden_layer(void)
{
    const samples rows = in_odd_units(&every_classifier[2]);
    const nn_matrix *hidden = uniform_matrix(6, 11, -0.01, 0.01);
    nn_model *model = with_layer(new_model(NN_ELM, ""), 0, hidden);
    assert_same(layer_of(feed(model, rows, 7), 0), hidden);
    assert_same(layer_of(fit(model, rows), 0), hidden);
    assert_close(layer_of(fit(model, in_float32(rows)), 0), hidden, 1e-6);
}

static void layers_that_do_not_fit_are_refused(void)
{
    const struct {
        int64_t layer;
        nn_matrix *weights, *biases;
        nn_status status;
        const char *words;
    } cases[] = {
        {-1, zeros(2, 4), zeros(1, 4), NN_ERROR_ARGUMENT, "layer -1"},
        {2, zeros(4, 1), zeros(1, 1), NN_ERROR_ARGUMENT, "layer 2"},
        {1, zeros(3, 1), zeros(1, 1), NN_ERROR_ARGUMENT, "3 rows"},
        {1, zeros(4, 1), zeros(1, 2), NN_ERROR_ARGUMENT, "2 biases"},
        {1, zeros(4, 2), zeros(1, 2), NN_ERROR_ARGUMENT, "two classes"},
        {0, zeros(2, 5), zeros(1, 5), NN_ERROR_ARGUMENT, "hidden says 4"},
        {1, MATRIX(4, 1, 0, 0, NAN, 0), zeros(1, 1), NN_ERROR_DATA, "row 2"},
        {1, zeros(4, 1), MATRIX(1, 1, INFINITY), NN_ERROR_DATA, "biases"},
    };
    const samples wider = blobs(20, 3, 2);
    for (int32_t kind = NN_MLP; kind <= NN_ELM; kind++) {
        nn_model *model = with_layer(new_model(kind, "hidden=4"), 0, zeros(3, 4));
        const snapshot before = saved(model);
        for (int64_t k = 0; k < COUNT(cases); k++)
            assert_fails(cases[k].status, cases[k].words,
                         nn_set_layer(model, cases[k].layer, cases[k].weights, cases[k].biases));
        assert_int_not_equal(nn_fit(model, wider.x, wider.y, NULL), NN_OK);
        assert_unchanged(model, before);
    }
}

static void a_weight_beyond_float32_is_refused_in_float32(void)
{
    nn_model *model = new_model(NN_PERCEPTRON, "precision=float32");
    assert_int_not_equal(nn_set_layer(model, 0, MATRIX(1, 1, 1e39), zeros(1, 1)), NN_OK);
    assert_int_equal(count_of(model, "fitted"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(given_weights_solve_xor_with_no_training),
        TEST(each_activation_follows_its_formula),
        TEST(the_layers_of_a_fitted_model_give_its_scores),
        TEST(replacing_one_layer_keeps_the_others_and_the_labels),
        TEST(training_starts_from_the_given_layers),
        TEST(an_elm_keeps_its_given_hidden_layer),
        TEST(layers_that_do_not_fit_are_refused),
        TEST(a_weight_beyond_float32_is_refused_in_float32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
