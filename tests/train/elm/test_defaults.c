/* What an ELM does with no options, and its hidden layers. */
#include "support/models.h"

static void moons_do_not_suffer_from_more_units(void)
{
    static const struct {
        int n_units;
        double least;
    } cases[] = {{20, 0.90}, {50, 0.92}, {100, 0.92}, {1000, 0.92}};
    const samples train = reference_samples("moons_train");
    const samples test = reference_samples("moons_test");
    for (int64_t k = 0; k < COUNT(cases); k++) {
        double sum = 0;
        for (int seed = 0; seed < 10; seed++) {
            nn_model *model = new_model(NN_ELM, text("hidden=%d seed=%d", cases[k].n_units, seed));
            sum += quality(fit(model, train), test);
        }
        assert_between(sum / 10, cases[k].least, 1);
    }
}

static void a_smooth_surface_is_fitted_to_four_digits(void)
{
    const samples all = {uniform_matrix(4000, 2, -1, 1), zeros(4000, 1)};
    for (int64_t i = 0; i < 4000; i++)
        put(all.y, i, 0, sin(3 * at(all.x, i, 0)) * cos(2 * at(all.x, i, 1)));
    const split data = split_at(all, 2000);
    const double spread = rms_difference(all.y, filled(4000, 1, mean_of(all.y)));
    const nn_model *model = fit(new_model(NN_ELM, "task=regress"), data.train);
    assert_between(rmse_on(model, data.test), 0, 1e-4 * spread);
}

static void pure_noise_is_not_fitted(void)
{
    const split data =
        split_at((samples){uniform_matrix(1100, 5, -1, 1), uniform_matrix(1100, 1, 0, 1)}, 100);
    const nn_model *model = fit(new_model(NN_ELM, "task=regress hidden=500"), data.train);
    assert_between(quality(model, data.test), -0.15, 0.01);
}

static void every_activation_and_draw_learns(void)
{
    static const char *const activations[] = {"identity", "sign", "tanh", "sigmoid",
                                              "relu",     "sine", "rbf"};
    static const char *const draws[] = {"data", "normal", "uniform"};
    const split data = split_at(blobs(500, 4, 3), 300);
    for (int64_t a = 0; a < COUNT(activations); a++) {
        for (int64_t d = 0; d < COUNT(draws); d++) {
            nn_model *model = new_model(
                NN_ELM, text("hidden=80 activation=%s init=%s", activations[a], draws[d]));
            assert_between(quality(fit(model, data.train), data.test), 0.98, 1);
        }
    }
}

static void plain_draws_have_their_stated_spread(void)
{
    const samples rows = blobs(10, 25, 2);
    const nn_matrix *normal =
        layer_of(fit(new_model(NN_ELM, "scale=none hidden=800 init=normal"), rows), 0);
    assert_near(rms_difference(rows_of(normal, 0, 1), zeros(1, 800)), 1, 0.1);
    assert_near(rms_difference(rows_of(normal, 1, 25), zeros(25, 800)), 0.2, 0.005);
    const nn_matrix *uniform =
        layer_of(fit(new_model(NN_ELM, "scale=none hidden=800 init=uniform"), rows), 0);
    assert_close(uniform, zeros(26, 800), 1);
    assert_near(rms_difference(uniform, zeros(26, 800)), sqrt(1.0 / 3), 0.01);
}

static void units_on_wide_inputs_are_sparse_and_act_as_their_dense_weights(void)
{
    enum { FEATURES = 1500, UNITS = 200 };
    const samples rows = blobs(120, FEATURES, 3);
    const nn_model *model = fit(new_model(NN_ELM, text("hidden=%d scale=none", UNITS)), rows);
    const nn_matrix *layer = layer_of(model, 0);
    for (int64_t j = 0; j < UNITS; j++) {
        int n_inputs = 0;
        for (int64_t i = 1; i <= FEATURES; i++)
            n_inputs += at(layer, i, j) != 0;
        assert_in_range(n_inputs, 1, 32);
    }
    assert_in_range(saved(clone_of(model, NN_CLONE_SERVING)).size, 1, FEATURES * UNITS);

    nn_model *dense =
        with_layer(with_layer(new_model(NN_ELM, ""), 0, layer), 1, layer_of(model, 1));
    assert_close(hidden_values(model, rows.x), hidden_values(dense, rows.x), 1e-12);
    assert_close(hidden_values(model, as_csr(rows.x, NN_CSR32)), hidden_values(dense, rows.x),
                 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(moons_do_not_suffer_from_more_units),
        TEST(a_smooth_surface_is_fitted_to_four_digits),
        TEST(pure_noise_is_not_fitted),
        TEST(every_activation_and_draw_learns),
        TEST(plain_draws_have_their_stated_spread),
        TEST(units_on_wide_inputs_are_sparse_and_act_as_their_dense_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
