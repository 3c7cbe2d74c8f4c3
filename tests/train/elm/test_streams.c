/* A streamed ELM is the batch fit of its rows. */
#include "support/models.h"

static nn_model *blank_elm(const subject *s, const char *options)
{
    return with_layer(new_subject(s, options), 0, uniform_matrix(4, 40, -1, 1));
}

static void a_stream_equals_the_batch_fit(void)
{
    static const char *const options[] = {"ridge=0.1", "ridge=1e-9", "ridge=0",
                                          "ridge=0.1 scale=none", "ridge=0.1 activation=relu"};
    static const int64_t chunks[] = {1, 7, 70};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; s->kind == NN_ELM && k < 2 * COUNT(options); k++) {
            const samples rows = samples_for(s, 150, 3);
            const nn_model *blank =
                blank_elm(s, text("%s warmup_rows=%d", options[k / 2], k % 2 ? 50 : 0));
            const nn_model *batch = fit(clone_of(blank, NN_CLONE_ALL), rows);
            for (int64_t c = 0; c < COUNT(chunks); c++) {
                note_case("%d rows at a time", (int)chunks[c]);
                const nn_model *stream = feed(clone_of(blank, NN_CLONE_ALL), rows, chunks[c]);
                assert_close(scores(stream, rows.x), scores(batch, rows.x), 1e-7);
                assert_int_equal(count_of(stream, "rows_seen"), 150);
                assert_int_equal(count_of(stream, "rank"), count_of(batch, "rank"));
            }
        }
    }
}

static void forgetting_equals_row_weights_that_fade(void)
{
    static const char *const options[] = {"ridge=0.5", "ridge=0.5 scale=none", "ridge=0"};
    static const int64_t chunks[] = {1, 3, 64, 400};
    nn_matrix *weights = zeros(400, 1);
    for (int64_t i = 0; i < 400; i++)
        put(weights, i, 0, pow(0.98, (double)(399 - i)));
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; s->kind == NN_ELM && k < 2 * COUNT(options); k++) {
            const samples rows = samples_for(s, 400, 3);
            const nn_model *blank = blank_elm(
                s, text("forgetting=0.98 %s warmup_rows=%d", options[k / 2], k % 2 ? 100 : 0));
            const nn_model *batch =
                fit_with(clone_of(blank, NN_CLONE_ALL), rows, row_weights(weights));
            for (int64_t c = k / 2 == 2; c < COUNT(chunks); c++) {
                note_case("%d rows at a time", (int)chunks[c]);
                const nn_model *stream = feed(clone_of(blank, NN_CLONE_ALL), rows, chunks[c]);
                assert_close(scores(stream, rows.x), scores(batch, rows.x), 1e-5);
            }
        }
    }
}

static void a_stream_goes_on_from_every_route(void)
{
    static const struct {
        const char *route;
        int32_t type;
        double tolerance;
    } cases[] = {{"svd", NN_F64, 1e-10},
                 {"gram", NN_F64, 1e-9},
                 {"svd", NN_F32, 1e-5},
                 {"gram", NN_F32, 1e-4},
                 {"gram8", NN_F32, 5e-3}};
    for (int64_t k = 0; k < COUNT(cases); k++) {
        samples rows = waves(3000, 12, 2, 0.5);
        rows.x = as_type(rows.x, cases[k].type);
        nn_model *stream =
            new_model(NN_ELM, text("task=regress ridge=10 solver=%s", cases[k].route));
        with_layer(stream, 0, uniform_matrix(13, 30, -1, 1));
        nn_model *batch = clone_of(stream, NN_CLONE_ALL);
        set_options(batch, "solver=svd");

        assert_string_equal(text_of(fit(stream, part_of(rows, 0, 2000)), "fitted_solver"),
                            cases[k].route);
        feed(feed(stream, part_of(rows, 2000, 20), 1), part_of(rows, 2020, 980), 500);
        assert_between(rms_difference(scores(stream, rows.x), scores(fit(batch, rows), rows.x)), 0,
                       cases[k].tolerance);
    }
}

static void a_stream_takes_row_weights_and_a_new_ridge(void)
{
    const subject *s = &every_regressor[1];
    const samples rows = samples_for(s, 100, 3);
    const nn_matrix *weights = uniform_matrix(100, 1, 0, 3);
    nn_model *stream = blank_elm(s, "ridge=5 warmup_rows=30");
    nn_model *batch = clone_of(stream, NN_CLONE_ALL);
    for (int64_t i = 0; i < 100; i += 2) {
        set_options(stream, i < 80 ? "ridge=5" : "ridge=0.01");
        const samples pair = part_of(rows, i, 2);
        assert_ok(nn_partial_fit(stream, pair.x, pair.y, row_weights(rows_of(weights, i, 2))));
    }
    set_options(batch, "ridge=0.01");
    assert_close(scores(stream, rows.x),
                 scores(fit_with(batch, rows, row_weights(weights)), rows.x), 1e-9);
}

static void classes_that_come_late_get_the_weights_of_the_batch_fit(void)
{
    static const double orders[][4] = {{0, 1, 2, 3}, {3, 2, 1, 0}, {2, 0, 3, 1}};
    for (int64_t k = 0; k < COUNT(orders); k++) {
        const samples rows = {uniform_matrix(80, 3, -1, 1), zeros(80, 1)};
        for (int64_t i = 0; i < 80; i++)
            put(rows.y, i, 0, orders[k][i / 20]);
        nn_model *stream = blank_elm(&every_classifier[2], "ridge=0.1 warmup_rows=0");
        nn_model *batch = clone_of(stream, NN_CLONE_ALL);
        feed(stream, part_of(rows, 0, 20), 5);
        for (int64_t seen = 40; seen <= 80; seen += 20)
            assert_close(scores(feed(stream, part_of(rows, seen - 20, 20), 5), rows.x),
                         scores(fit(batch, part_of(rows, 0, seen)), rows.x), 1e-9);
    }
}

static void a_deferred_solve_gives_the_same_answer_later(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        for (int warmup = 0; s->kind == NN_ELM && warmup <= 1000; warmup += 1000) {
            const samples rows = samples_for(s, 150, 3);
            nn_model *eager = blank_elm(s, text("ridge=0.1 warmup_rows=%d", warmup));
            nn_model *lazy = clone_of(eager, NN_CLONE_ALL);
            set_options(lazy, "defer_solve=1");
            lazy = reloaded(feed(lazy, rows, 10));
            assert_fails(NN_ERROR_STATE, "nn_solve",
                         nn_predict_scores(lazy, rows.x, into(zeros(150, 3))));
            assert_int_equal(count_of(lazy, "fitted"), 0);

            assert_ok(nn_solve(lazy));
            assert_close(scores(lazy, rows.x), scores(feed(eager, rows, 10), rows.x), 1e-9);
            const snapshot solved = saved(lazy);
            assert_ok(nn_solve(lazy));
            assert_unchanged(lazy, solved);
        }
    }
}

static void an_automatic_ridge_is_chosen_again_as_the_rows_double(void)
{
    const split data = split_at(waves(7400, 3, 1, 0.05), 6400);
    nn_model *model = new_model(NN_ELM, "task=regress hidden=60");
    const samples noise = {uniform_matrix(20, 3, -1, 1), uniform_matrix(20, 1, -1, 1)};
    const double first = number_of(fit(model, noise), "fitted_ridge");
    assert_between(number_of(feed(model, data.train, 10), "fitted_ridge"), 0, first / 3);
    assert_between(quality(model, data.test), 0.95, 1);
}

static void rows_of_no_weight_do_not_age_the_others(void)
{
    const samples rows = waves(5100, 2, 1, 0.1);
    nn_model *plain = new_model(NN_ELM, "task=regress hidden=12 ridge=1 forgetting=0.9");
    nn_model *padded = clone_of(fit(plain, part_of(rows, 0, 50)), NN_CLONE_ALL);
    const samples chunk = part_of(rows, 50, 5050);
    const nn_matrix *weights = stacked(filled(50, 1, 1), zeros(5000, 1));
    assert_ok(nn_partial_fit(padded, chunk.x, chunk.y, row_weights(weights)));
    assert_close(scores(padded, rows.x), scores(feed(plain, part_of(rows, 50, 50), 1), rows.x),
                 1e-4);
}

/* To the fit, a step in the target looks like noise, which calls for a large ridge. */
static void under_forgetting_an_automatic_ridge_recovers_from_a_step(void)
{
    const split data = split_at(waves(9000, 2, 1, 0.07), 4096);
    for (int64_t i = 0; i < 4050; i++)
        put(data.train.y, i, 0, at(data.train.y, i, 0) + 5);
    nn_model *model = new_model(NN_ELM, "task=regress hidden=20 forgetting=0.99");
    feed(feed(model, data.train, 1), data.test, 1);
    assert_between(rmse_on(model, data.test), 0, 0.1);
}

/* A ridge that faded with the rows would leave all but one direction undetermined. */
static void a_million_still_rows_leave_the_stream_stable(void)
{
    const split data = split_at(waves(1200, 2, 1, 0.01), 600);
    nn_model *model = new_model(NN_ELM, "task=regress hidden=10 forgetting=0.99");
    const double before = rmse_on(fit(model, data.train), data.test);
    const double ridge = number_of(model, "fitted_ridge");

    const double row[] = {0.3, -0.2};
    const double target = 0.7;
    nn_matrix x = nn_matrix_strided(NN_F64, row, 1000000, 2, 0, 1);
    nn_matrix y = nn_matrix_strided(NN_F64, &target, 1000000, 1, 0, 0);
    feed(model, (samples){&x, &y}, 1);
    assert_between(number_of(model, "fitted_ridge"), ridge / 1000, ridge * 1000);
    assert_close(predictions(model, data.test.x), filled(600, 1, target), 1e-6);
    assert_finite(intervals_of(model, data.test.x, 0.95).upper);
    assert_between(rmse_on(feed(model, data.train, 1), data.test), 0, 1.5 * before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_stream_equals_the_batch_fit),
        TEST(forgetting_equals_row_weights_that_fade),
        TEST(a_stream_goes_on_from_every_route),
        TEST(a_stream_takes_row_weights_and_a_new_ridge),
        TEST(classes_that_come_late_get_the_weights_of_the_batch_fit),
        TEST(a_deferred_solve_gives_the_same_answer_later),
        TEST(an_automatic_ridge_is_chosen_again_as_the_rows_double),
        TEST(rows_of_no_weight_do_not_age_the_others),
        TEST(under_forgetting_an_automatic_ridge_recovers_from_a_step),
        TEST(a_million_still_rows_leave_the_stream_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
