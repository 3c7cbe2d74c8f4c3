/* Prediction intervals of regression ELMs. */
#include "support/models.h"

static void intervals_cover_as_much_as_their_level_says(void)
{
    static const char *const options[] = {"solver=svd",        "solver=gram",
                                          "precision=float32", "ridge=0",
                                          "scale=none",        "precision=float32 solver=gram8"};
    static const double levels[] = {0.5, 0.8, 0.95};
    samples all = waves(5000, 2, 2, 0.3);
    for (int64_t i = 0; i < 5000; i++)
        put(all.y, i, 1, 100 * at(all.y, i, 1));
    const split data = split_at(all, 2000);
    for (int64_t k = 0; k < 2 * COUNT(options); k++) {
        nn_model *model = new_model(NN_ELM, text("task=regress hidden=30 %s", options[k / 2]));
        model = k % 2 ? feed(model, data.train, 50) : fit(model, data.train);
        for (int64_t l = 0; l < COUNT(levels); l++)
            assert_near(coverage(intervals_of(model, data.test.x, levels[l]), data.test.y),
                        levels[l], 0.025);
    }
}

static void intervals_are_centred_and_widen_away_from_the_data(void)
{
    const samples rows = waves(300, 2, 1, 0.05);
    const nn_model *model = fit(new_model(NN_ELM, "task=regress"), rows);
    const intervals near = intervals_of(model, rows.x, 0.95);
    assert_near(mean_of(near.lower) + mean_width(near) / 2, mean_of(scores(model, rows.x)), 1e-9);
    assert_between(mean_width(intervals_of(model, affine(rows.x, 1, 10), 0.95)),
                   2 * mean_width(near), 1e6);
    assert_same(intervals_of(reloaded(clone_of(model, NN_CLONE_SERVING)), rows.x, 0.95).upper,
                near.upper);
}

static void intervals_follow_the_recent_error_under_forgetting(void)
{
    static const double noises[] = {0.1, 1, 0.1};
    nn_model *model = new_model(NN_ELM, "task=regress hidden=20 forgetting=0.995 warmup_rows=500");
    for (int64_t k = 0; k < COUNT(noises); k++) {
        const samples rows = waves(2000, 2, 1, noises[k]);
        const double width = mean_width(intervals_of(feed(model, rows, 1), rows.x, 0.95));
        assert_near(width / (2 * 1.96 * noises[k]), 1, 0.25);
    }
}

static void more_units_than_rows_do_not_make_intervals_overconfident(void)
{
    const split data = split_at(waves(1060, 4, 1, 0.2), 60);
    for (int n_units = 200; n_units <= 1200; n_units += 1000) {
        const nn_model *model =
            fit(new_model(NN_ELM, text("task=regress hidden=%d", n_units)), data.train);
        assert_between(coverage(intervals_of(model, data.test.x, 0.95), data.test.y), 0.85, 1);
    }
}

static void intervals_need_a_regression_elm_and_a_level(void)
{
    static const double levels[] = {0, 1, -0.5, 95, NAN};
    const nn_output *out = into(zeros(30, 3));
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 30, 2);
        const nn_model *model = fit(new_subject(s, ""), rows);
        if (s->kind != NN_ELM || !regresses(s))
            assert_fails(NN_ERROR_STATE, "regress",
                         nn_predict_interval(model, rows.x, 0.9, out, out));
        else
            for (int64_t k = 0; k < COUNT(levels); k++)
                assert_fails(NN_ERROR_ARGUMENT, "level",
                             nn_predict_interval(model, rows.x, levels[k], out, out));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(intervals_cover_as_much_as_their_level_says),
        TEST(intervals_are_centred_and_widen_away_from_the_data),
        TEST(intervals_follow_the_recent_error_under_forgetting),
        TEST(more_units_than_rows_do_not_make_intervals_overconfident),
        TEST(intervals_need_a_regression_elm_and_a_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
