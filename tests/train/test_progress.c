/* The progress callback watches, stops or cancels the training of any model. */
#include "support/models.h"

typedef struct watcher {
    int64_t n_calls;
    int64_t answers_at; /* the call from which on it gives `answer`, counted from 1 */
    int32_t answer;
    double fraction, loss;
    int64_t epochs;
    int went_backwards;
} watcher;

static int32_t watch(void *user, double fraction, int64_t epochs, double loss)
{
    watcher *w = user;
    w->went_backwards |= !(fraction >= w->fraction && fraction <= 1);
    w->fraction = fraction;
    w->epochs = epochs;
    w->loss = loss;
    return ++w->n_calls >= w->answers_at ? w->answer : NN_CONTINUE;
}

static const nn_fit_context *watched_by(watcher *w)
{
    nn_fit_context *context = new_context();
    assert_ok(nn_fit_context_set_progress(context, watch, w));
    return context;
}

static void watching_changes_nothing_and_ends_at_one(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 100, 3);
        watcher w = {0};
        const nn_model *model =
            fit_with(new_model(s->kind, text("task=%s", s->task)), rows, watched_by(&w));
        assert_unchanged(model, saved(fit(new_model(s->kind, text("task=%s", s->task)), rows)));
        assert_false(w.went_backwards);
        assert_near(w.fraction, 1, 0);
        assert_int_equal(w.epochs, s->kind == NN_ELM ? 0 : count_of(model, "epochs_run"));
        if (s->kind != NN_ELM)
            assert_near(w.loss, at(array_of(model, "loss_curve"), w.epochs - 1, 0), 0);
    }
}

static void cancelling_at_any_call_keeps_nothing(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, s->kind == NN_ELM ? 9000 : 100, 3);
        const char *options = s->kind == NN_ELM ? "" : "epochs=4";
        nn_model *const models[] = {new_subject(s, options),
                                    fit(new_subject(s, options), part_of(rows, 0, 30)),
                                    feed(new_subject(s, options), part_of(rows, 0, 30), 7)};
        for (int64_t k = 0; k < 2 * COUNT(models); k++) {
            nn_status (*train)(nn_model *, const nn_matrix *, const nn_matrix *,
                               const nn_fit_context *) = k % 2 ? nn_partial_fit : nn_fit;
            nn_model *model = models[k / 2];
            const snapshot before = saved(model);
            watcher counter = {0};
            assert_ok(train(clone_of(model, NN_CLONE_ALL), rows.x, rows.y, watched_by(&counter)));
            assert_true(counter.n_calls > 0);
            for (int64_t call = 1; call <= counter.n_calls; call++) {
                watcher w = {.answers_at = call, .answer = NN_CANCEL};
                assert_fails(NN_ERROR_CANCELLED, "cancelled",
                             train(model, rows.x, rows.y, watched_by(&w)));
                assert_int_equal(w.n_calls, call);
                assert_unchanged(model, before);
            }
        }
    }
}

static void stopping_keeps_the_epochs_so_far(void)
{
    static const char *const options[] = {
        [NN_PERCEPTRON] = "patience=0", [NN_MLP] = "schedule=constant weight_decay=0"};
    const samples rows = reference_samples("gauss_overlapping");
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_MLP; kind++) {
        watcher w = {.answers_at = 3, .answer = NN_STOP};
        nn_model *model = new_model(kind, text("%s epochs=1000", options[kind]));
        assert_int_equal(count_of(fit_with(model, rows, watched_by(&w)), "epochs_run"), 3);
        const nn_matrix *stopped = scores(model, rows.x);
        set_options(model, "epochs=3");
        assert_same(scores(fit(model, rows), rows.x), stopped);
    }
}

static void stopping_at_once_still_gives_a_model(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 200, 3);
        watcher w = {.answer = NN_STOP};
        nn_model *model =
            fit_with(new_model(s->kind, text("task=%s", s->task)), rows, watched_by(&w));
        assert_int_equal(w.n_calls, 1);
        assert_finite(scores(feed(reloaded(model), rows, 100), rows.x));
    }
}

static void a_stopped_elm_is_the_fit_of_the_rows_that_it_reached(void)
{
    static const char *const options[] = {"solver=svd", "solver=gram"};
    const samples rows = waves(200000, 2, 1, 0.1);
    for (int64_t k = 0; k < COUNT(options); k++) {
        nn_model *model = new_model(NN_ELM, text("task=regress ridge=1 %s", options[k]));
        with_layer(model, 0, uniform_matrix(3, 200, -1, 1));
        watcher w = {.answer = NN_STOP};
        const int64_t n_seen = count_of(fit_with(model, rows, watched_by(&w)), "rows_seen");
        assert_in_range(n_seen, 1, 199999);
        const nn_matrix *stopped = scores(model, rows_of(rows.x, 0, 100));
        assert_close(scores(fit(model, part_of(rows, 0, n_seen)), rows_of(rows.x, 0, 100)), stopped,
                     1e-7);
    }
}

/* A refit on more rows than were counted would differ from a fit on those. */
static void a_stopped_stream_keeps_only_the_rows_that_it_has_counted(void)
{
    const samples rows = waves(60000, 2, 1, 0.1);
    const nn_matrix *hidden = uniform_matrix(3, 400, -1, 1);
    nn_model *model = with_layer(
        new_model(NN_ELM, "task=regress ridge=1 warmup_rows=130000 threads=1"), 0, hidden);
    nn_model *batch = clone_of(model, NN_CLONE_ALL);
    watcher w = {.answer = NN_STOP};
    const samples first = part_of(rows, 0, 30000);
    assert_ok(nn_partial_fit(model, first.x, first.y, watched_by(&w)));
    const int64_t n_seen = count_of(model, "rows_seen");
    assert_in_range(n_seen, 1, 29999);

    const samples more = part_of(rows, 30000, 30000);
    assert_int_equal(count_of(feed(model, more, 30000), "rows_seen"), n_seen + 30000);
    fit(batch, joined(part_of(rows, 0, n_seen), more));
    assert_close(scores(model, rows_of(rows.x, 0, 100)), scores(batch, rows_of(rows.x, 0, 100)),
                 1e-6);
}

static void a_stop_within_the_first_epoch_counts_only_the_rows_that_were_reached(void)
{
    const samples rows = blobs(40000, 50, 200);
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_MLP; kind++) {
        watcher w = {.answer = NN_STOP};
        nn_model *model = new_model(kind, kind == NN_MLP ? "hidden=200" : "");
        const int64_t n_fitted = count_of(fit_with(model, rows, watched_by(&w)), "rows_seen");
        assert_in_range(n_fitted, 1, 39999);
        assert_ok(nn_partial_fit(model, rows.x, rows.y, watched_by(&w)));
        assert_in_range(count_of(model, "rows_seen") - n_fitted, 1, 39999);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(watching_changes_nothing_and_ends_at_one),
        TEST(cancelling_at_any_call_keeps_nothing),
        TEST(stopping_keeps_the_epochs_so_far),
        TEST(stopping_at_once_still_gives_a_model),
        TEST(a_stopped_elm_is_the_fit_of_the_rows_that_it_reached),
        TEST(a_stopped_stream_keeps_only_the_rows_that_it_has_counted),
        TEST(a_stop_within_the_first_epoch_counts_only_the_rows_that_were_reached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
