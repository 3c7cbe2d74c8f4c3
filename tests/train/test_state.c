/* What a model carries from one call to the next: streams, clones, checkpoints and seeds. */
#include "support/models.h"

#include <stdlib.h>
#include <string.h>

static samples with_labels(samples s, double lowest, double highest)
{
    samples kept = {zeros(s.x->rows, s.x->cols), zeros(s.x->rows, 1)};
    int64_t count = 0;
    for (int64_t i = 0; i < s.x->rows; i++) {
        for (int64_t j = 0; j < s.x->cols; j++)
            put(kept.x, count, j, at(s.x, i, j));
        put(kept.y, count, 0, at(s.y, i, 0));
        count += at(s.y, i, 0) >= lowest && at(s.y, i, 0) <= highest;
    }
    return part_of(kept, 0, count);
}

static void a_model_grows_to_take_new_classes(void)
{
    const samples rows = blobs(2000, 3, 5);
    for (int64_t i = 4; i < 2000; i += 5)
        put(rows.y, i, 0, 7);
    for (const subject *s = every_classifier; s->kind; s++) {
        for (int warmup = 0; warmup <= 4096; warmup += 4096) {
            nn_model *model = new_subject(s, text("warmup_rows=%d", warmup));
            feed(model, with_labels(rows, 0, 2), 2000);
            assert_same(array_of(model, "labels"), MATRIX(3, 1, 0, 1, 2));
            feed(model, with_labels(rows, 3, 3), 2000);
            assert_between(quality(model, with_labels(rows, 3, 3)), 0.9, 1);
            feed(model, with_labels(rows, 7, 7), 2000);
            assert_between(quality(model, with_labels(rows, 7, 7)), 0.9, 1);
            assert_same(array_of(model, "labels"), MATRIX(5, 1, 0, 1, 2, 3, 7));
            assert_between(quality(feed(model, rows, 100), rows), 0.9, 1);
        }
    }
}

static void a_stream_of_one_class_predicts_it(void)
{
    for (const subject *s = every_classifier; s->kind; s++) {
        const samples one = {uniform_matrix(9, 2, -1, 1), filled(9, 1, 42)};
        const nn_model *model = feed(new_subject(s, ""), one, 1);
        assert_same(predictions(model, affine(one.x, 100, 0)), one.y);
        assert_same(probabilities(model, one.x), filled(9, 1, 1));
    }
}

static void a_stream_may_start_with_a_single_row(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        samples all = samples_for(s, 3500, 4);
        all.x = affine(all.x, 1000, 1e6);
        const split data = split_at(all, 2500);
        const char *options =
            text("task=%s warmup_rows=512 %s", s->task, s->kind == NN_ELM ? "hidden=100" : "");
        nn_model *early = feed(new_model(s->kind, options), part_of(data.train, 0, 1), 1);
        assert_finite(scores(early, data.test.x));
        feed(early, part_of(data.train, 1, 999), 9);
        nn_model *late = feed(new_model(s->kind, options), part_of(data.train, 0, 1000), 1000);

        feed(early, part_of(data.train, 1000, 1500), 20);
        feed(late, part_of(data.train, 1000, 1500), 20);
        assert_between(quality(early, data.test), fmax(quality(late, data.test) - 0.02, 0.85), 1);
        assert_int_equal(count_of(early, "rows_seen"), 2500);
    }
}

/* Column 0 wakes while rows are held, or after the scaler was fixed. */
static void a_column_that_begins_to_vary_is_learnt(void)
{
    static const int64_t chunks[] = {1, 50};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(chunks); k++) {
            note_case("%d rows at a time", (int)chunks[k / 2]);
            const split data = split_at(samples_for(s, 4500, 3), 4000);
            for (int64_t i = 0; i < 100; i++)
                put(data.train.x, i, 0, 0.25);
            nn_model *model = new_subject(s, k % 2 ? "warmup_rows=64" : "warmup_rows=512");
            assert_between(quality(feed(model, data.train, chunks[k / 2]), data.test), 0.85, 1);
        }
    }
}

static void rows_of_no_weight_are_counted_through_every_refit(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 2, 3);
        nn_model *model = new_subject(s, "warmup_rows=10");
        for (int64_t n_seen = 2; n_seen < 40; n_seen += 2) {
            assert_ok(nn_partial_fit(model, rows.x, rows.y, row_weights(MATRIX(2, 1, 0, 1))));
            assert_int_equal(count_of(model, "rows_seen"), n_seen);
        }
    }
}

static void a_rejected_update_leaves_no_trace(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 100, 3);
        nn_model *plain = new_subject(s, "warmup_rows=60 missing=error");
        nn_model *troubled = clone_of(plain, NN_CLONE_ALL);
        for (int64_t first = 0; first < 100; first += 5) {
            const samples chunk = part_of(rows, first, 5);
            const samples bad = {
                affine(chunk.x, 9, 0),
                affine(chunk.y, count_of(plain, "fitted") && count_of(plain, "n_classes"), 1)};
            put(bad.x, 4, 2, NAN);
            assert_fails(NN_ERROR_DATA, "row 4", nn_partial_fit(troubled, bad.x, bad.y, NULL));
            assert_same(scores(feed(troubled, chunk, 5), rows.x),
                        scores(feed(plain, chunk, 5), rows.x));
        }
        assert_unchanged(troubled, saved(plain));
    }
}

static void a_checkpoint_or_a_clone_at_any_step_changes_no_bit(void)
{
    static const char *const options[] = {"warmup_rows=40", "precision=float32 warmup_rows=0",
                                          "scale=none missing=mean"};
    for (const subject *s = every_model; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(options); k++) {
            const samples rows = samples_for(s, 160, 3);
            nn_model *plain = new_subject(s, options[k / 2]);
            if (k % 2)
                fit(plain, part_of(rows, 0, 60));
            nn_model *restarted = reloaded(plain);
            for (int64_t first = 0, count = 1; first + count <= 160; first += count++) {
                feed(plain, part_of(rows, first, count), count);
                feed(restarted, part_of(rows, first, count), count);
                restarted = count % 2 ? reloaded(restarted) : clone_of(restarted, NN_CLONE_ALL);
                assert_same(scores(restarted, rows.x), scores(plain, rows.x));
            }
            assert_unchanged(restarted, saved(plain));
        }
    }
}

static void a_clone_outlives_its_original_and_the_rows(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 100, 3);
        const size_t size = sizeof(double[50][3]);
        double *values = malloc(size);
        assert_non_null(values);
        nn_matrix x = nn_matrix_f64(memcpy(values, rows.x->values, size), 50, 3);
        nn_model *original = NULL;
        assert_ok(nn_model_clone(new_subject(s, ""), NN_CLONE_ALL, &original));
        feed(original, (samples){&x, rows_of(rows.y, 0, 50)}, 10);
        nn_model *copy = clone_of(original, NN_CLONE_ALL);
        nn_model_destroy(original);
        free(memset(values, 0xff, size));

        assert_same(scores(feed(copy, part_of(rows, 50, 50), 10), rows.x),
                    scores(feed(new_subject(s, ""), rows, 10), rows.x));
    }
}

static void a_copy_for_serving_predicts_alike_and_holds_no_rows(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 50, 3);
        const nn_model *model = feed(new_subject(s, ""), rows, 10);
        const nn_model *serving = clone_of(model, NN_CLONE_SERVING);
        assert_same(scores(reloaded(serving), rows.x), scores(model, rows.x));

        const snapshot whole = saved(model);
        const snapshot lean = saved(serving);
        assert_non_null(memmem(whole.bytes, whole.size, rows.x->values, sizeof(double)));
        assert_null(memmem(lean.bytes, lean.size, rows.x->values, sizeof(double)));
    }
}

static void the_seed_alone_decides_the_model(void)
{
    /* NOLINTBEGIN(cert-msc30-c, cert-msc32-c, cert-msc50-cpp, cert-msc51-cpp) */
    srand(1);
    const int host_draw = rand();
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 60, 3);
        srand(1);
        const nn_model *first = fit(new_subject(s, "seed=5"), rows);
        assert_int_equal(rand(), host_draw);
        srand(2);
        assert_unchanged(fit(new_subject(s, "seed=5"), rows), saved(first));
        assert_true(
            largest_difference(array_of(fit(new_subject(s, "seed=6"), rows), "layer_weights"),
                               array_of(first, "layer_weights")) > 0);
    }
    /* NOLINTEND(cert-msc30-c, cert-msc32-c, cert-msc50-cpp, cert-msc51-cpp) */
}

static void a_fit_starts_afresh(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 60, 3);
        nn_model *used = feed(new_subject(s, ""), in_float32(samples_for(s, 30, 7)), 4);
        assert_unchanged(fit(used, rows), saved(fit(new_subject(s, ""), rows)));
    }
}

static void a_changed_structure_waits_for_the_next_fit(void)
{
    static const char *const changes[][2] = {{"scale", "none"},      {"precision", "float32"},
                                             {"missing", "mean"},    {"hidden", "7"},
                                             {"activation", "sign"}, {"task", "regress"}};
    const samples rows = blobs(40, 3, 3);
    for (const subject *s = every_classifier; s->kind; s++) {
        for (int64_t k = 0; k < (s->kind == NN_PERCEPTRON ? 3 : COUNT(changes)); k++) {
            nn_model *model = fit(new_subject(s, ""), rows);
            const nn_matrix *before = scores(model, rows.x);
            assert_ok(nn_set_text(model, changes[k][0], changes[k][1]));
            assert_fails(NN_ERROR_STATE, changes[k][0],
                         nn_partial_fit(model, rows.x, rows.y, NULL));
            assert_same(scores(reloaded(model), rows.x), before);
            feed(fit(model, rows), rows, 40);
        }
    }
}

static void a_serving_clone_of_a_wide_regressor_has_intervals_and_no_state(void)
{
    const samples rows = waves(20, 3, 1, 0.1);
    const nn_model *model = fit(new_model(NN_ELM, "task=regress hidden=1100"), rows);
    nn_model *serving = reloaded(clone_of(model, NN_CLONE_SERVING));
    assert_same(intervals_of(serving, rows.x, 0.9).upper, intervals_of(model, rows.x, 0.9).upper);
    assert_fails(NN_ERROR_STATE, "no training state",
                 nn_partial_fit(serving, rows.x, rows.y, NULL));
}

static void a_layer_that_is_set_does_not_revive_unsolved_output_weights(void)
{
    const samples rows = waves(200, 3, 1, 0.1);
    nn_model *model =
        fit(new_model(NN_ELM, "task=regress hidden=8 init=normal defer_solve=1"), rows);
    nn_model *const unsolved[] = {clone_of(model, NN_CLONE_EMPTY), feed(model, rows, 200)};
    for (int64_t k = 0; k < COUNT(unsolved); k++) {
        with_layer(unsolved[k], 0, layer_of(unsolved[k], 0));
        assert_int_equal(count_of(unsolved[k], "fitted"), 0);
        assert_int_equal(count_of(with_layer(unsolved[k], 1, filled(9, 1, 1)), "fitted"), 1);
    }
}

static void a_stream_refuses_features_that_a_fit_would(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 60, 3);
        nn_model *model = fit(new_subject(s, ""), rows);
        const snapshot before = saved(model);
        put(rows.x, 1, 2, -1e91);
        assert_fails(NN_ERROR_DATA, "limit is 1e+90", nn_partial_fit(model, rows.x, rows.y, NULL));
        assert_fails(NN_ERROR_DATA, "limit is 1e+90",
                     nn_partial_fit(model, rows_of(rows.x, 1, 1), rows_of(rows.y, 1, 1), NULL));
        assert_fails(NN_ERROR_DATA, "limit is 1e+90",
                     nn_partial_fit(model, as_csr(rows.x, NN_CSR32), rows.y, NULL));
        assert_unchanged(model, before);
    }
}

/* Steps of nothing must leave the scores as they were, whatever the new rows lack. */
static void a_warm_start_goes_on_from_the_model_itself(void)
{
    const samples rows = blobs(300, 3, 3);
    const samples few = {affine(rows_of(rows.x, 1, 2), 1, 0), rows_of(rows.y, 1, 2)};
    put(few.x, 1, 0, at(few.x, 0, 0));
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_MLP; kind++) {
        nn_model *model = fit(new_model(kind, "warm_start=1"), rows);
        const nn_matrix *before = scores(model, rows.x);
        set_options(model, "epochs=1 learning_rate=1e-12");
        assert_close(scores(fit(model, few), rows.x), before, 1e-4);
        assert_same(array_of(model, "labels"), MATRIX(3, 1, 0, 1, 2));
        assert_fails(NN_ERROR_ARGUMENT, "columns",
                     nn_fit(model, columns_of(rows.x, 0, 2), rows.y, NULL));
    }
}

static void given_weights_of_a_column_that_is_constant_outlive_a_fit(void)
{
    const nn_matrix *layer = MATRIX(3, 1, 0.5, 2, -3);
    nn_model *model =
        with_layer(new_model(NN_PERCEPTRON, "epochs=1 learning_rate=1e-12"), 0, layer);
    fit(model, (samples){MATRIX(2, 2, 1, 4, -1, 4), MATRIX(2, 1, 1, 0)});
    assert_close(layer_of(model, 0), layer, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_model_grows_to_take_new_classes),
        TEST(a_stream_of_one_class_predicts_it),
        TEST(a_stream_may_start_with_a_single_row),
        TEST(a_column_that_begins_to_vary_is_learnt),
        TEST(rows_of_no_weight_are_counted_through_every_refit),
        TEST(a_rejected_update_leaves_no_trace),
        TEST(a_checkpoint_or_a_clone_at_any_step_changes_no_bit),
        TEST(a_clone_outlives_its_original_and_the_rows),
        TEST(a_copy_for_serving_predicts_alike_and_holds_no_rows),
        TEST(the_seed_alone_decides_the_model),
        TEST(a_fit_starts_afresh),
        TEST(a_changed_structure_waits_for_the_next_fit),
        TEST(a_serving_clone_of_a_wide_regressor_has_intervals_and_no_state),
        TEST(a_layer_that_is_set_does_not_revive_unsolved_output_weights),
        TEST(a_stream_refuses_features_that_a_fit_would),
        TEST(a_warm_start_goes_on_from_the_model_itself),
        TEST(given_weights_of_a_column_that_is_constant_outlive_a_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
