/* The MLP's defaults, early stopping and divergence. */
#include "support/models.h"

#include <string.h>

static void eight_tanh_or_sign_units_solve_xor(void)
{
    static const char *const activations[] = {"tanh", "sign"};
    const samples rows = reference_samples("xor");
    for (int64_t k = 0; k < COUNT(activations); k++) {
        int n_solved = 0;
        for (int seed = 0; seed < 20; seed++) {
            const char *options = text("hidden=8 activation=%s seed=%d", activations[k], seed);
            n_solved += quality(fit(new_model(NN_MLP, options), rows), rows) == 1;
        }
        assert_in_range(n_solved, 19, 20);
    }
}

static void every_activation_and_optimizer_learns_through_several_layers(void)
{
    static const char *const activations[] = {"identity", "sign", "tanh", "sigmoid", "relu"};
    const split data = split_at(blobs(600, 4, 3), 400);
    for (int64_t k = 0; k < 2 * COUNT(activations); k++) {
        nn_model *model = new_model(NN_MLP, text("hidden=13,37 activation=%s optimizer=%s",
                                                 activations[k / 2], k % 2 ? "sgd" : "adam"));
        assert_between(quality(fit(model, data.train), data.test), 0.97, 1);
    }
}

/* Few noisy rows and many weights, so that the validation loss turns upwards. */
static const char overfitting[] = "task=regress scale=none hidden=64 epochs=400 batch_size=10 "
                                  "learning_rate=0.01 weight_decay=0 schedule=constant";

static int64_t best_epoch(const nn_matrix *curve)
{
    int64_t best = 0;
    for (int64_t i = 1; i < curve->rows; i++)
        best = at(curve, i, 0) < at(curve, best, 0) ? i : best;
    return best;
}

static void early_stopping_keeps_the_best_weights(void)
{
    const split data = split_at(waves(240, 8, 1, 0.7), 40);
    nn_fit_context *context = new_context();
    assert_ok(nn_fit_context_set_validation(context, data.test.x, data.test.y));
    for (int patience = 0; patience <= 7; patience += 7) {
        nn_model *model = new_model(NN_MLP, text("%s patience=%d", overfitting, patience));
        const nn_matrix *curve = array_of(fit_with(model, data.train, context), "validation_curve");
        const int64_t best = best_epoch(curve);
        assert_int_equal(count_of(model, "epochs_run"), patience ? best + 1 + patience : 400);
        assert_int_equal(curve->rows, count_of(model, "epochs_run"));
        assert_true(at(curve, best, 0) < at(curve, curve->rows - 1, 0));
        assert_near(number_of(model, "validation_error"), at(curve, best, 0), 0);
        assert_near(pow(rmse_on(model, data.test), 2) / 2, at(curve, best, 0), 1e-9);
    }
}

static void held_out_rows_stop_training_too(void)
{
    const samples rows = waves(80, 8, 1, 0.7);
    nn_model *model = fit(new_model(NN_MLP, overfitting), rows);
    assert_int_equal(array_of(model, "validation_curve")->rows, 0);
    assert_true(isnan(number_of(model, "validation_error")));

    set_options(model, "validation_fraction=0.4 patience=5");
    const nn_matrix *curve = array_of(fit(model, rows), "validation_curve");
    assert_int_equal(curve->rows, best_epoch(curve) + 6);
}

static void a_validation_set_must_suit_the_model_and_the_rows(void)
{
    const samples rows = blobs(30, 2, 2);
    const struct {
        int32_t kind;
        nn_status status;
        samples validation;
        const char *words;
    } cases[] = {
        {NN_ELM, NN_ERROR_ARGUMENT, rows, "only an MLP"},
        {NN_PERCEPTRON, NN_ERROR_ARGUMENT, rows, "only an MLP"},
        {NN_MLP, NN_ERROR_ARGUMENT, blobs(9, 3, 2), "columns"},
        {NN_MLP, NN_ERROR_ARGUMENT, flags(9, 2, 2), "columns"},
        {NN_MLP, NN_ERROR_DATA, blobs(9, 2, 3), "label"},
        {NN_MLP, NN_ERROR_DATA, {MATRIX(1, 2, 0, NAN), zeros(1, 1)}, "row 0, column 1"},
    };
    nn_fit_context *context = new_context();
    for (int64_t k = 0; k < COUNT(cases); k++) {
        assert_ok(
            nn_fit_context_set_validation(context, cases[k].validation.x, cases[k].validation.y));
        assert_fails(cases[k].status, cases[k].words,
                     nn_fit(new_model(cases[k].kind, ""), rows.x, rows.y, context));
    }
    assert_fails(NN_ERROR_ARGUMENT, "validation",
                 nn_partial_fit(new_model(NN_MLP, ""), rows.x, rows.y, context));
}

static void a_huge_learning_rate_diverges_and_keeps_nothing(void)
{
    static const char *const options[] = {"", "precision=float32", "optimizer=sgd",
                                          "activation=tanh", "activation=sign precision=float32"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; s->kind == NN_MLP && k < COUNT(options); k++) {
            const samples rows = samples_for(s, 60, 3);
            nn_model *model = fit(new_subject(s, options[k]), rows);
            set_options(model, "learning_rate=1e30");
            const snapshot before = saved(model);
            assert_fails(NN_ERROR_DIVERGED, "learning_rate", nn_fit(model, rows.x, rows.y, NULL));
            assert_null(strstr(nn_last_error(), "NaN"));
            assert_fails(NN_ERROR_DIVERGED, "learning_rate",
                         nn_partial_fit(model, rows.x, rows.y, NULL));
            assert_unchanged(model, before);
        }
    }
}

static void a_gradient_too_large_to_square_leaves_a_state_that_can_be_loaded(void)
{
    const samples rows = waves(40, 3, 1, 0);
    const samples huge = {affine(rows.x, 1e11, 0), affine(rows.y, 1e11, 0)};
    nn_model *model = new_model(NN_MLP, "task=regress scale=none precision=float32 hidden=5");
    assert_finite(scores(reloaded(feed(model, huge, 40)), rows.x));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(eight_tanh_or_sign_units_solve_xor),
        TEST(every_activation_and_optimizer_learns_through_several_layers),
        TEST(early_stopping_keeps_the_best_weights),
        TEST(held_out_rows_stop_training_too),
        TEST(a_validation_set_must_suit_the_model_and_the_rows),
        TEST(a_huge_learning_rate_diverges_and_keeps_nothing),
        TEST(a_gradient_too_large_to_square_leaves_a_state_that_can_be_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
