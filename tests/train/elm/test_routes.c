/* Every route solves the same ridge problem, and leave-one-out error is what it says. */
#include "support/models.h"

#include <string.h>

/* At the minimum of |y - [1, H] B|^2 + ridge |B|^2, [1, H]' (y - scores) is ridge B. */
static void check_normal_equations(const nn_model *model, samples rows, double ridge)
{
    const nn_matrix *h =
        stacked(filled(1, rows.x->rows, 1), transposed(hidden_values(model, rows.x)));
    const nn_matrix *found = scores(model, rows.x);
    nn_matrix *slopes = zeros(h->rows, rows.y->cols);
    for (int64_t j = 0; j < h->rows; j++)
        for (int64_t t = 0; t < rows.y->cols; t++)
            for (int64_t i = 0; i < h->cols; i++)
                put(slopes, j, t,
                    at(slopes, j, t) + at(h, j, i) * (at(rows.y, i, t) - at(found, i, t)));
    nn_matrix *expected = affine(layer_of(model, 1), ridge, 0);
    for (int64_t t = 0; strcmp(text_of(model, "scale"), "none") != 0 && t < rows.y->cols; t++)
        put(expected, 0, t, 0); /* with scaling on, the bias is free */
    assert_close(slopes, expected, 1e-8);
}

static void the_weights_minimise_the_ridge_loss(void)
{
    static const char *const activations[] = {"identity", "sign", "tanh", "sigmoid", "relu"};
    static const char *const routes[] = {"svd", "gram"};
    static const char *const others[] = {"scale=none hidden=33", "init=normal hidden=33",
                                         "init=uniform hidden=300"};
    const samples rows = waves(130, 4, 2, 0.1);
    for (int64_t a = 0; a < COUNT(activations); a++) {
        for (int64_t k = 0; k < 2 * COUNT(others); k++) {
            nn_model *model =
                new_model(NN_ELM, text("task=regress ridge=0.5 activation=%s solver=%s %s",
                                       activations[a], routes[k % 2], others[k / 2]));
            check_normal_equations(fit(model, rows), rows, 0.5);
            assert_string_equal(text_of(model, "fitted_solver"), routes[k % 2]);
        }
    }
}

static void classes_are_coded_as_minus_and_plus_one(void)
{
    const samples rows = blobs(90, 2, 3);
    const samples signs = {rows.x, filled(90, 3, -1)};
    for (int64_t i = 0; i < 90; i++)
        put(signs.y, i, i % 3, 1);
    check_normal_equations(fit(new_model(NN_ELM, "hidden=20 ridge=2 init=normal"), rows), signs, 2);
}

static void each_route_is_taken_in_float32_and_agrees_with_the_svd(void)
{
    static const char *const activations[] = {"sign", "tanh", "sigmoid"};
    static const struct {
        const char *name;
        double tolerance;
    } routes[] = {{"gram", 1e-4}, {"gram8", 5e-3}};
    const samples rows = in_float32(waves(5001, 20, 2, 0.5));
    for (int64_t a = 0; a < COUNT(activations); a++) {
        nn_model *model =
            new_model(NN_ELM, text("task=regress hidden=67 ridge=10 init=normal activation=%s",
                                   activations[a]));
        set_options(model, "solver=svd");
        const nn_matrix *exact = scores(fit(model, rows), rows.x);
        for (int64_t k = 0; k < COUNT(routes); k++) {
            assert_ok(nn_set_text(model, "solver", routes[k].name));
            assert_string_equal(text_of(fit(model, rows), "fitted_solver"), routes[k].name);
            assert_between(rms_difference(scores(model, rows.x), exact), 0, routes[k].tolerance);
            assert_int_equal(count_of(model, "rank"), 68);
        }
    }
}

static void a_shortcut_gives_way_where_it_would_change_the_answer(void)
{
    const samples rows = waves(3000, 1, 1, 0);
    nn_model *model = new_model(NN_ELM, "task=regress hidden=60 ridge=1e-14");
    assert_string_equal(text_of(fit(model, rows), "fitted_solver"), "svd");
    set_options(model, "ridge=1e-3 solver=gram8");
    assert_string_not_equal(text_of(fit(model, in_float32(rows)), "fitted_solver"), "gram8");
}

static double error_by_refitting(const nn_model *blank, samples rows)
{
    const int64_t n = rows.x->rows;
    nn_matrix *found = zeros(n, 1);
    for (int64_t i = 0; i < n; i++) {
        nn_matrix *weights = filled(n, 1, 1);
        put(weights, i, 0, 0);
        const nn_model *model = fit_with(clone_of(blank, NN_CLONE_ALL), rows, row_weights(weights));
        put(found, i, 0, at(scores(model, rows_of(rows.x, i, 1)), 0, 0));
    }
    return rms_difference(found, rows.y);
}

static void leave_one_out_error_agrees_with_refitting_row_by_row(void)
{
    static const struct {
        int64_t n_units;
        double noise;
        const char *options;
    } cases[] = {
        {12, 0.1, "ridge=0.1 solver=gram"},
        {12, 0.1, "ridge=0.1 solver=svd scale=none"},
        {12, 0.1, "ridge=auto"},
        {12, 0, "ridge=0"},
        {20, 0, "ridge=1e-14"},
        {20, 0, "ridge=auto"},
        {90, 0, "ridge=1e-10"},
        {90, 0.1, "ridge=auto"},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        note_case("%d units, noise %g", (int)cases[k].n_units, cases[k].noise);
        const samples rows = waves(40, 2, 1, cases[k].noise);
        nn_model *blank = new_model(NN_ELM, text("task=regress %s", cases[k].options));
        with_layer(blank, 0, uniform_matrix(3, cases[k].n_units, -1, 1));
        const nn_model *model = fit(clone_of(blank, NN_CLONE_ALL), rows);
        assert_ok(nn_set_real(blank, "ridge", number_of(model, "fitted_ridge")));
        assert_near(number_of(model, "validation_error") / error_by_refitting(blank, rows), 1,
                    1e-3);
    }
}

/* Such a row has a leverage within 1e-11 of 1, which a careless formula turns into NaN. */
static void heavy_rows_do_not_spoil_the_choice_of_ridge(void)
{
    static const int64_t n_heavy[] = {1, 5, 100};
    const split data = split_at(waves(300, 2, 1, 0), 100);
    for (int64_t k = 0; k < COUNT(n_heavy); k++) {
        note_case("%d heavy rows", (int)n_heavy[k]);
        nn_matrix *weights = filled(100, 1, 1);
        for (int64_t i = 0; i < n_heavy[k]; i++)
            put(weights, i, 0, 1e11);
        const nn_model *model =
            fit_with(new_model(NN_ELM, "task=regress hidden=40"), data.train, row_weights(weights));
        assert_between(number_of(model, "validation_error"), 0, 0.05);
        assert_between(rmse_on(model, data.test), 0, 0.05);
    }
}

static void very_light_rows_count_for_as_little_as_rows_of_no_weight(void)
{
    const split data = split_at(waves(900, 2, 1, 0.3), 600);
    double errors[2];
    for (int k = 0; k < 2; k++) {
        const nn_matrix *weights = stacked(filled(200, 1, 1), filled(400, 1, k * 1e-6));
        nn_model *model = new_model(NN_ELM, "task=regress hidden=200");
        errors[k] = rmse_on(fit_with(model, data.train, row_weights(weights)), data.test);
        assert_between(number_of(model, "validation_error"), 0.25, 0.4);
    }
    assert_near(errors[1] / errors[0], 1, 0.1);
}

static int32_t stop_at_once(void *user, double fraction, int64_t epochs, double loss)
{
    (void)user, (void)fraction, (void)epochs, (void)loss;
    return NN_STOP;
}

static void a_stop_waits_for_the_first_rows_that_have_a_weight(void)
{
    const samples rows = waves(60000, 2, 1, 0.1);
    nn_fit_context *context = row_weights(stacked(zeros(20000, 1), filled(40000, 1, 1)));
    assert_ok(nn_fit_context_set_progress(context, stop_at_once, NULL));
    for (int exact = 0; exact < 2; exact++) {
        nn_model *model = new_model(NN_ELM, "task=regress hidden=500 ridge=1 threads=1");
        set_options(model, exact ? "solver=svd" : "solver=gram");
        assert_between(number_of(fit_with(model, rows, context), "rows_seen"), 20001, 40000);
        assert_between(rmse_on(model, part_of(rows, 0, 100)), 0, 0.15);
    }
}

static void many_noisy_float32_rows_take_the_8_bit_route_unasked(void)
{
    if (strstr(nn_build_info(), "kernels portable") || strstr(nn_build_info(), "kernels neon;"))
        skip(); /* these have no quick integer product */
    const samples rows = in_float32(waves(20000, 4, 1, 0.5));
    const nn_model *model = fit(new_model(NN_ELM, "task=regress hidden=64 ridge=10"), rows);
    assert_string_equal(text_of(model, "fitted_solver"), "gram8");
    const nn_model *exact =
        fit(new_model(NN_ELM, "task=regress hidden=64 ridge=10 solver=svd"), rows);
    assert_near(quality(model, rows), quality(exact, rows), 1e-3);
}

static void a_ridge_below_the_rounding_of_a_gram_route_is_refused(void)
{
    const samples rows = {uniform_matrix(2000, 1, -1, 1), zeros(2000, 1)};
    for (int64_t i = 0; i < 2000; i++)
        put(rows.y, i, 0, sin(6 * at(rows.x, i, 0)));
    const samples row = part_of(rows, 0, 1);
    nn_model *summed = fit(new_model(NN_ELM, "task=regress hidden=100 ridge=1 solver=gram"), rows);
    nn_model *merged = feed(clone_of(summed, NN_CLONE_EMPTY), rows, 2000);
    assert_ok(nn_merge(merged, summed));
    nn_model *const rough[] = {reloaded(summed), reloaded(feed(summed, row, 1)), merged};
    for (int64_t k = 0; k < COUNT(rough); k++) {
        set_options(rough[k], "ridge=0");
        assert_fails(NN_ERROR_STATE, "solver = svd", nn_partial_fit(rough[k], row.x, row.y, NULL));
        set_options(rough[k], "ridge=1e-4");
        assert_between(rmse_on(feed(rough[k], row, 1), rows), 0, 2e-3);
    }
    nn_model *exact = fit(new_model(NN_ELM, "task=regress hidden=100 ridge=1 solver=svd"), rows);
    set_options(exact, "ridge=0");
    assert_between(rmse_on(feed(exact, row, 1), rows), 0, 1e-8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_weights_minimise_the_ridge_loss),
        TEST(classes_are_coded_as_minus_and_plus_one),
        TEST(each_route_is_taken_in_float32_and_agrees_with_the_svd),
        TEST(a_shortcut_gives_way_where_it_would_change_the_answer),
        TEST(leave_one_out_error_agrees_with_refitting_row_by_row),
        TEST(heavy_rows_do_not_spoil_the_choice_of_ridge),
        TEST(very_light_rows_count_for_as_little_as_rows_of_no_weight),
        TEST(a_stop_waits_for_the_first_rows_that_have_a_weight),
        TEST(many_noisy_float32_rows_take_the_8_bit_route_unasked),
        TEST(a_ridge_below_the_rounding_of_a_gram_route_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
