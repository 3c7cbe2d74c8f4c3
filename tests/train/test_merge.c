/* Empty clones of an ELM, fed different rows, merge into the fit of all those rows. */
#include "support/models.h"

static nn_model *shard(const nn_model *pilot, samples rows)
{
    return feed(clone_of(pilot, NN_CLONE_EMPTY), rows, 1000);
}

static void merged_shards_equal_the_batch_fit_with_one_ridge(void)
{
    static const char *const options[] = {"ridge=3", "ridge=3 scale=none", "ridge=0",
                                          "ridge=3 defer_solve=1"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; s->kind == NN_ELM && k < COUNT(options); k++) {
            const samples rows = samples_for(s, 300, 3);
            nn_model *batch =
                with_layer(new_subject(s, options[k]), 0, uniform_matrix(4, 40, -1, 1));
            const nn_model *pilot = fit(clone_of(batch, NN_CLONE_ALL), part_of(rows, 0, 50));

            nn_model *total = clone_of(pilot, NN_CLONE_EMPTY);
            assert_ok(nn_merge(total, reloaded(shard(pilot, part_of(rows, 50, 1)))));
            assert_ok(nn_merge(total, pilot));
            assert_ok(nn_merge(total, clone_of(pilot, NN_CLONE_EMPTY)));
            assert_ok(nn_merge(total, shard(pilot, part_of(rows, 51, 200))));
            assert_ok(nn_solve(feed(total, part_of(rows, 251, 49), 5)));
            assert_int_equal(count_of(total, "rows_seen"), 300);
            assert_close(scores(total, rows.x), scores(fit(batch, rows), rows.x), 1e-8);
        }
    }
}

static void shards_of_a_default_model_merge_as_one_stream(void)
{
    const samples rows = waves(900, 3, 2, 0.1);
    const nn_model *pilot = fit(new_model(NN_ELM, "task=regress"), part_of(rows, 0, 100));
    nn_model *total = shard(pilot, part_of(rows, 0, 400));
    assert_ok(nn_merge(total, shard(pilot, part_of(rows, 400, 500))));
    const nn_model *whole = shard(pilot, rows);
    assert_near(number_of(total, "fitted_ridge"), number_of(pilot, "fitted_ridge"), 0);
    assert_close(scores(total, rows.x), scores(whole, rows.x), 1e-8);
    assert_close(intervals_of(total, rows.x, 0.9).upper, intervals_of(whole, rows.x, 0.9).upper,
                 1e-8);
}

static void a_merge_unites_the_classes(void)
{
    const samples first = blobs(60, 2, 2);
    const samples second = {affine(first.x, 2, 1), affine(first.y, 7, -2)};
    const samples third = {affine(first.x, -1, 9), filled(60, 1, 3)};
    const nn_model *pilot = fit(new_model(NN_ELM, "hidden=20 ridge=0.1"), first);
    nn_model *total = shard(pilot, second);
    assert_ok(nn_merge(total, shard(pilot, third)));
    assert_ok(nn_merge(total, pilot));
    assert_same(array_of(total, "labels"), MATRIX(5, 1, -2, 0, 1, 3, 5));

    const samples all = joined(first, joined(second, third));
    assert_close(scores(total, all.x), scores(shard(pilot, all), all.x), 1e-9);
}

static void pairs_that_cannot_be_merged_rightly_are_refused(void)
{
    static const char base[] = "hidden=20 ridge=1 init=normal";
    static const struct {
        const char *options;
        double shift;
        const char *words;
    } cases[] = {
        {"seed=1", 0, "hidden layers"},
        {"hidden=21", 0, "hidden layers"},
        {"activation=sign", 0, "hidden"},
        {"precision=float32", 0, "different"},
        {"", 1e-3, "scalers"},
        {"scale=none", 0, "scalers"},
        {"ridge=2", 0, "ridges"},
        {"task=regress", 0, "tasks"},
        {"forgetting=0.99", 0, "forgetting"},
        {"class_weight=balanced", 0, "balanced"},
    };
    const samples rows = blobs(60, 2, 2);
    nn_model *model = fit(new_model(NN_ELM, base), rows);
    const snapshot before = saved(model);
    for (int64_t k = 0; k < COUNT(cases); k++) {
        nn_model *other = new_model(NN_ELM, text("%s %s", base, cases[k].options));
        fit(other, (samples){affine(rows.x, 1, cases[k].shift), rows.y});
        assert_fails(NN_ERROR_STATE, cases[k].words, nn_merge(model, other));
        assert_fails(NN_ERROR_STATE, cases[k].words, nn_merge(other, model));
    }
    assert_fails(NN_ERROR_ARGUMENT, "itself", nn_merge(model, model));
    assert_fails(NN_ERROR_STATE, "fit", nn_merge(model, new_model(NN_ELM, base)));
    assert_fails(NN_ERROR_STATE, "serving", nn_merge(model, clone_of(model, NN_CLONE_SERVING)));
    assert_fails(NN_ERROR_STATE, "only ELMs",
                 nn_merge(model, fit(new_model(NN_PERCEPTRON, ""), rows)));
    assert_unchanged(model, before);
}

static void an_empty_clone_has_no_rows_and_no_answers(void)
{
    const samples rows = blobs(60, 2, 2);
    const nn_model *pilot = fit(new_model(NN_ELM, ""), rows);
    nn_model *empty = reloaded(clone_of(pilot, NN_CLONE_EMPTY));
    assert_int_equal(count_of(empty, "rows_seen"), 0);
    assert_same(array_of(empty, "input_biases"), array_of(pilot, "input_biases"));
    assert_fails(NN_ERROR_STATE, "rows", nn_predict(empty, rows.x, into(zeros(60, 1))));
    assert_fails(NN_ERROR_STATE, "rows", nn_solve(empty));

    nn_model *copy = NULL;
    assert_fails(NN_ERROR_STATE, "ELM",
                 nn_model_clone(fit(new_model(NN_PERCEPTRON, ""), rows), NN_CLONE_EMPTY, &copy));
}

/* The clone keeps its scaler through everything, or it could not be merged. */
static void a_shard_can_be_merged_after_a_constant_column_varied(void)
{
    const samples rows = blobs(400, 3, 2);
    for (int64_t i = 0; i < 100; i++)
        put(rows.x, i, 2, 1);
    nn_model *pilot = fit(new_model(NN_ELM, "hidden=20"), part_of(rows, 0, 100));
    nn_model *total = shard(pilot, part_of(rows, 0, 250));
    assert_ok(nn_merge(total, shard(pilot, part_of(rows, 250, 150))));
    assert_close(scores(total, rows.x), scores(shard(pilot, rows), rows.x), 1e-8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(merged_shards_equal_the_batch_fit_with_one_ridge),
        TEST(shards_of_a_default_model_merge_as_one_stream),
        TEST(a_merge_unites_the_classes),
        TEST(pairs_that_cannot_be_merged_rightly_are_refused),
        TEST(an_empty_clone_has_no_rows_and_no_answers),
        TEST(a_shard_can_be_merged_after_a_constant_column_varied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
