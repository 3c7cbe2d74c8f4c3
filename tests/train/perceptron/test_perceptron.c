/* The perceptron: the textbook rule against NumPy's figures, and the defaults. */
#include "support/models.h"

static const char textbook[] =
    "scale=none shuffle=0 average=0 patience=0 learning_rate=0.01 epochs=100";

static void the_textbook_rule_gives_the_reference_figures(void)
{
    static const struct {
        const char *file;
        int64_t epochs;
        double bias_and_weights[3], accuracy, first_epoch, last_epoch;
    } cases[] = {
        {"gauss_separable", 5, {-0.35, 0.03787264, 0.07891201}, 1, 0.9615, 1},
        {"gauss_overlapping", 100, {-0.5, 0.03148093, 0.03906405}, 0.5005, 0.59, 0.6345},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        const samples rows = reference_samples(cases[k].file);
        const nn_model *model = fit(new_model(NN_PERCEPTRON, textbook), rows);
        assert_int_equal(count_of(model, "epochs_run"), cases[k].epochs);
        assert_close(layer_of(model, 0), matrix_of(3, 1, cases[k].bias_and_weights), 1e-8);
        assert_near(quality(model, rows), cases[k].accuracy, 1e-12);

        const nn_matrix *curve = array_of(model, "accuracy_curve");
        assert_near(at(curve, 0, 0), cases[k].first_epoch, 1e-12);
        assert_near(at(curve, cases[k].epochs - 1, 0), cases[k].last_epoch, 1e-12);
        assert_close(array_of(model, "update_curve"), affine(curve, -2000, 2000), 1e-9);
        assert_close(array_of(model, "loss_curve"), affine(curve, -1, 1), 1e-12);
    }
}

static void averaged_weights_give_the_reference_figures(void)
{
    const samples rows = reference_samples("gauss_overlapping");
    nn_model *model = fit(new_model(NN_PERCEPTRON, text("%s average=1", textbook)), rows);
    assert_close(layer_of(model, 0), MATRIX(3, 1, -0.4778948, 0.06980098, 0.07198347), 1e-7);

    set_options(model, "scale=standard");
    assert_near(quality(fit(model, rows), rows), 0.713, 0.002);
}

static void a_stream_makes_the_updates_of_one_epoch(void)
{
    const samples rows = reference_samples("gauss_overlapping");
    for (int average = 0; average < 2; average++) {
        const char *options = text("%s epochs=1 warmup_rows=0 average=%d", textbook, average);
        nn_model *stream = feed(new_model(NN_PERCEPTRON, options), part_of(rows, 0, 20), 20);
        assert_close(layer_of(feed(stream, part_of(rows, 20, 1980), 7), 0),
                     layer_of(fit(new_model(NN_PERCEPTRON, options), rows), 0), 1e-12);
    }
}

static void no_perceptron_separates_xor(void)
{
    const samples rows = reference_samples("xor");
    const nn_model *model = fit(new_model(NN_PERCEPTRON, textbook), rows);
    assert_int_equal(count_of(model, "epochs_run"), 100);
    assert_between(quality(model, rows), 0, 0.99);
    assert_between(quality(fit(new_model(NN_PERCEPTRON, ""), rows), rows), 0, 0.99);
}

static void the_defaults_reach_what_the_gaussians_allow(void)
{
    const samples separable = reference_samples("gauss_separable");
    const samples overlapping = reference_samples("gauss_overlapping");
    for (int seed = 0; seed < 10; seed++) {
        nn_model *model = new_model(NN_PERCEPTRON, text("seed=%d", seed));
        assert_between(quality(fit(model, separable), separable), 1, 1);
        assert_between(quality(fit(model, in_float32(separable)), separable), 1, 1);
        assert_between(quality(fit(model, overlapping), overlapping), 0.70, 1);
    }
}

static void separable_classes_end_with_no_training_error(void)
{
    for (int64_t n_classes = 2; n_classes <= 9; n_classes++) {
        const samples rows = blobs(400, 6, n_classes);
        assert_between(quality(fit(new_model(NN_PERCEPTRON, ""), rows), rows), 1, 1);
    }
}

static void training_ends_when_it_stops_improving(void)
{
    const nn_model *model = fit(new_model(NN_PERCEPTRON, "epochs=1000 patience=3"),
                                reference_samples("gauss_overlapping"));
    assert_in_range(count_of(model, "epochs_run"), 4, 50);
}

/* Of a fit to noise, on rows that it has not seen. */
static double calibration_error_on_noise(const char *options, int64_t n_rows, int64_t n_cols,
                                         int64_t n_classes)
{
    const samples rows = blobs(n_rows + 2000, n_cols + 2, n_classes);
    const split noise = split_at((samples){columns_of(rows.x, 2, n_cols), rows.y}, n_rows);
    return calibration_error(fit(new_model(NN_PERCEPTRON, options), noise.train), noise.test);
}

static void many_rows_do_not_make_it_sure_of_noise(void)
{
    assert_between(calibration_error_on_noise("", 2000, 30, 100), 0, 0.03);
    assert_between(calibration_error_on_noise("", 5100, 100, 5), 0, 0.03);
}

static void a_warm_start_with_nothing_to_go_on_from_is_not_sure_of_noise(void)
{
    assert_between(calibration_error_on_noise("warm_start=1", 200, 200, 2), 0, 0.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_textbook_rule_gives_the_reference_figures),
        TEST(averaged_weights_give_the_reference_figures),
        TEST(a_stream_makes_the_updates_of_one_epoch),
        TEST(no_perceptron_separates_xor),
        TEST(the_defaults_reach_what_the_gaussians_allow),
        TEST(separable_classes_end_with_no_training_error),
        TEST(training_ends_when_it_stops_improving),
        TEST(many_rows_do_not_make_it_sure_of_noise),
        TEST(a_warm_start_with_nothing_to_go_on_from_is_not_sure_of_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
