/* Fails each allocation in turn, in every call that makes one. */
#include "base/watch.h"
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <stdbool.h>
#include <stdlib.h>

/* What the calls work on. All of it is made before any allocation fails. */
typedef struct scene {
    const specimen *specimen;
    nn_model *twin;
    snapshot file;
    sample rows, one_row, new_things;
    nn_fit_context *context;
    double *room;
} scene;

typedef nn_status call(nn_model *model, const scene *s);

enum { ROOM = 1 << 15 };

static nn_output room_for(const scene *s, const nn_model *model, const char *key)
{
    return nn_output_f64(s->room, s->rows.x.rows, integer_or(model, key, 1));
}

/* A call that makes a handle must leave none when it fails. */
static nn_status discard(nn_status status, nn_model **made)
{
    assert_int_equal(*made != NULL, status == NN_OK);
    nn_model_destroy(*made);
    return status;
}

/* ---- The calls ------------------------------------------------------------------------------ */

static nn_status create(nn_model *model, const scene *s)
{
    nn_fit_context *context = s->context;
    const nn_status status = nn_fit_context_create(&context);
    assert_int_equal(context != NULL, status == NN_OK);
    nn_fit_context_destroy(context);
    return status == NN_OK ? discard(nn_model_create(s->specimen->kind, &model), &model) : status;
}

static nn_status clone_each_way(nn_model *model, const scene *s)
{
    nn_status status = NN_OK;
    for (int32_t parts = NN_CLONE_ALL; parts <= NN_CLONE_EMPTY && status == NN_OK; parts++) {
        nn_model *copy = s->twin;
        status = discard(nn_model_clone(model, parts, &copy), &copy);
    }
    return status;
}

static nn_status use_files(nn_model *model, const scene *s)
{
    nn_status status = nn_model_save(model, "/dev/null");
    nn_model *loaded = model;
    if (status == NN_OK)
        status = discard(nn_model_load("specimen.snn", &loaded), &loaded);
    if (status == NN_OK)
        status = discard(nn_model_load_memory(s->file.bytes, s->file.size, &loaded), &loaded);
    return status == NN_OK ? nn_export_c(model, "model", "/dev/null") : status;
}

/* Keys that this model has no value for are passed over. */
static nn_status read_keys(nn_model *model, const scene *s)
{
    const nn_output values = nn_output_f64(s->room, ROOM, 1);
    const char *key = NULL;
    for (int i = 0; nn_describe_key(s->specimen->kind, i, &key, NULL, NULL) == NN_OK && key; i++) {
        char text[1024];
        if (nn_get_text(model, key, text, sizeof text) == NN_ERROR_MEMORY ||
            nn_get_array(model, key, &values, NULL) == NN_ERROR_MEMORY)
            return NN_ERROR_MEMORY;
    }
    return NN_OK;
}

static nn_status get_layer(nn_model *model, const scene *s)
{
    const nn_output biases = nn_output_f64(s->room, ROOM, 1);
    return nn_get_layer(model, 0, NULL, &biases);
}

static nn_status set_layer(nn_model *model, const scene *s)
{
    const bool is_hidden = s->specimen->kind != NN_PERCEPTRON;
    return give_layer(model, 0, s->rows.x.cols, is_hidden ? SPECIMEN_UNITS : 3);
}

static nn_status set_labels(nn_model *model, const scene *s)
{
    const nn_matrix labels =
        nn_matrix_i32((int32_t[]){1, 2, 3, 4, 5}, s->specimen->shape.n_targets, 1);
    return nn_set_labels(model, &labels);
}

static nn_status set_names(nn_model *model, const scene *s)
{
    return nn_set_names(model, "features", &s->specimen->name, 1);
}

static nn_status set_categories(nn_model *model, const scene *s)
{
    return nn_set_categories(model, 0, &s->specimen->name, 1);
}

static nn_status predict(nn_model *model, const scene *s)
{
    const bool has_labels = integer_or(model, "n_classes", 0) > 0;
    const nn_output scores = room_for(s, model, "n_outputs");
    const nn_output labels = has_labels ? nn_output_f64(s->room, s->rows.x.rows, 1) : scores;
    const nn_output probabilities = has_labels ? room_for(s, model, "n_classes") : scores;
    const nn_status status = nn_predict(model, &s->rows.x, &labels);
    return status == NN_OK ? nn_predict_proba(model, &s->rows.x, &probabilities) : status;
}

static nn_status predict_csr(nn_model *model, const scene *s)
{
    const nn_output scores = room_for(s, model, "n_outputs");
    const nn_output hidden = room_for(s, model, "n_hidden");
    const nn_status status = nn_predict_scores(model, &s->rows.csr, &scores);
    return status == NN_OK ? nn_transform(model, &s->rows.csr, &hidden) : status;
}

static nn_status predict_interval(nn_model *model, const scene *s)
{
    const nn_output lower = room_for(s, model, "n_outputs");
    const nn_output upper = nn_output_f64(s->room + ROOM / 2, lower.rows, lower.cols);
    return nn_predict_interval(model, &s->rows.x, 0.9, &lower, &upper);
}

static nn_status predict_row(nn_model *model, const scene *s)
{
    const nn_matrix *x = &s->one_row.x;
    return x->type == NN_F32 ? nn_predict_row_f32(model, x->values, x->cols, NULL, NULL, 0)
                             : nn_predict_row_f64(model, x->values, x->cols, NULL, NULL, 0);
}

static nn_status fit(nn_model *model, const scene *s)
{
    return nn_fit(model, &s->rows.x, &s->rows.y, NULL);
}

static nn_status fit_csr_with_context(nn_model *model, const scene *s)
{
    return nn_fit(model, &s->rows.csr, &s->rows.y, s->context);
}

static nn_status stream_a_row(nn_model *model, const scene *s)
{
    return nn_partial_fit(model, &s->one_row.x, &s->one_row.y, NULL);
}

static nn_status stream_new_things(nn_model *model, const scene *s)
{
    return nn_partial_fit(model, &s->new_things.csr, &s->new_things.y, NULL);
}

static nn_status merge(nn_model *model, const scene *s)
{
    return nn_merge(model, s->twin);
}

static nn_status solve(nn_model *model, const scene *s)
{
    (void)s;
    return nn_solve(model);
}

static nn_status score(nn_model *model, const scene *s)
{
    (void)model;
    const nn_matrix labels = nn_matrix_i32((int32_t[]){1, 2}, 2, 1);
    const nn_output counts = nn_output_f64(s->room, 2, 2);
    nn_status status = nn_confusion_matrix(&labels, &labels, &labels, &counts);
    status = status == NN_OK ? nn_accuracy(&labels, &labels, s->room) : status;
    status = status == NN_OK ? nn_rmse(&labels, &labels, s->room) : status;
    return status == NN_OK ? nn_r2(&labels, &labels, s->room) : status;
}

/* ---- Failing them --------------------------------------------------------------------------- */

static nn_model *clone_of(const nn_model *model)
{
    nn_model *copy = NULL;
    assert_ok(nn_model_clone(model, NN_CLONE_ALL, &copy));
    return copy;
}

static void open_context(scene *s)
{
    static const double weight = 2;
    static const int32_t label = 3;
    const nn_matrix weights = nn_matrix_strided(NN_F64, &weight, s->rows.x.rows, 1, 0, 0);
    const nn_matrix labels = nn_matrix_i32(&label, 1, 1);
    const nn_matrix class_weights = nn_matrix_f64(&weight, 1, 1);
    assert_ok(nn_fit_context_create(&s->context));
    assert_ok(nn_fit_context_set_weights(s->context, &weights));
    if ((s->specimen->history & RAW) && s->rows.y.cols == 1)
        assert_ok(nn_fit_context_set_groups(s->context, &s->rows.y));
    else if (s->specimen->kind == NN_MLP)
        assert_ok(nn_fit_context_set_validation(s->context, &s->rows.x, &s->rows.y));
    if (integer_or(s->twin, "n_classes", 0) > 0)
        assert_ok(nn_fit_context_set_class_weights(s->context, &labels, &class_weights));
}

static scene open_scene(const specimen *subject, int64_t n_rows)
{
    scene s = {subject, specimen_model(subject), .room = output_of(ROOM, 1).values};
    s.file = snapshot_of(s.twin);
    write_bytes("specimen.snn", s.file);
    s.rows = sample_for(s.twin, subject->shape, 0, n_rows);
    s.one_row = sample_for(s.twin, subject->shape, 500, 1);

    /* A new class, a column that begins to vary, and enough rows to double a stream's. */
    sample_shape shape = subject->shape;
    shape.n_targets += integer_or(s.twin, "n_classes", 0) > 0;
    s.new_things = sample_for(s.twin, shape, SAMPLE_WAKING_ROW, SPECIMEN_ROWS + 20);
    open_context(&s);
    return s;
}

static void close_scene(scene s)
{
    nn_model_destroy(s.twin);
    nn_fit_context_destroy(s.context);
    sample_free(s.rows);
    sample_free(s.one_row);
    sample_free(s.new_things);
    free(s.file.bytes);
    free(s.room);
}

/* One model suffers all the failures, and must then end as a copy that suffered none. Returns the
 * number of failures. */
static int64_t fail_each_allocation(call *attempt, const scene *s)
{
    const int64_t n_blocks = watched.n_live_blocks;
    nn_model *model = clone_of(s->twin);
    nn_model *spared = clone_of(s->twin);
    const nn_status expected = attempt(spared, s);

    int64_t n_failures = 0;
    for (;; n_failures++) {
        reset_watch();
        watched.failing_allocation = n_failures + 1;
        const nn_status status = attempt(model, s);
        const watch seen = watched;
        reset_watch();
        assert_int_equal(seen.n_threads, seen.n_joins);
        if (seen.n_allocations < seen.failing_allocation) {
            assert_int_equal(status, expected);
            break;
        }
        if (status != NN_ERROR_MEMORY)
            print_error("%s, allocation %d\n", s->specimen->name, (int)n_failures + 1);
        assert_fails(NN_ERROR_MEMORY, "out of memory", status);
        assert_unchanged(model, s->file);
    }
    const snapshot result = snapshot_of(spared);
    assert_unchanged(model, result);
    free(result.bytes);
    nn_model_destroy(model);
    nn_model_destroy(spared);
    assert_int_equal(watched.n_live_blocks, n_blocks);
    return n_failures;
}

static void fails_cleanly_on_every_specimen(void **state)
{
    call *const *attempt = *state;
    int64_t n_failures = 0;
    for (const specimen *subject = specimens; subject->name; subject++) {
        const scene s = open_scene(subject, 40);
        n_failures += fail_each_allocation(*attempt, &s);
        close_scene(s);
    }
    assert_true(n_failures > 0);
}

static void only_a_large_row_takes_the_heap_and_it_fails_cleanly(void **state)
{
    (void)state;
    static const specimen large = {"large", NN_MLP, FITTED, {4, 3, NN_F64}, "hidden=4000 epochs=1"};
    for (const specimen *subject = specimens; subject->name; subject++) {
        const scene s = open_scene(subject, 1);
        assert_int_equal(fail_each_allocation(predict_row, &s), 0);
        close_scene(s);
    }
    const scene s = open_scene(&large, 1);
    assert_true(fail_each_allocation(predict_row, &s) > 0);
    close_scene(s);
}

/* Threads, 8-bit sums, a route that gives way to a wider one, and choices left to the fit. */
static void larger_jobs_fail_cleanly(void **state)
{
    (void)state;
    static const struct {
        specimen subject;
        int64_t n_rows;
    } jobs[] = {
        {{"gram8",
          NN_ELM,
          FITTED,
          {4, 2, NN_F32},
          "hidden=48 threads=2 solver=gram8 ridge=1000 task=regress"},
         6000},
        {{"svd", NN_ELM, FITTED, {4, 3, NN_F64}, "hidden=24 threads=2 solver=svd"}, 600},
        {{"ill-conditioned", NN_ELM, FITTED, {1, 2, NN_F32}, "hidden=24 solver=gram ridge=1e-12"},
         200},
        {{"default elm", NN_ELM, FITTED, {4, 3, NN_F64}, ""}, 12},
        {{"default mlp", NN_MLP, 0, {4, 3, NN_F32}, "hidden=3"}, 30},
        {{"mlp", NN_MLP, FITTED, {4, 3, NN_F32}, "hidden=64,64 threads=2 epochs=1 batch_size=512"},
         2000},
        {{"members", NN_MLP, RAW | FITTED, {4, 3, NN_F32}, "members=2 threads=2 epochs=3"}, 300},
        {{"default perceptron", NN_PERCEPTRON, FITTED, {4, 3, NN_F64}, ""}, 200},
    };
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        const scene s = open_scene(&jobs[i].subject, jobs[i].n_rows);
        assert_true(fail_each_allocation(fit, &s) > 0);
        fail_each_allocation(predict, &s);
        close_scene(s);
    }
}

#define EACH(attempt)                                                                              \
    {                                                                                              \
#attempt "_fails_cleanly", fails_cleanly_on_every_specimen, NULL, NULL, (call *[])         \
        {                                                                                          \
            attempt                                                                                \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        EACH(create),
        EACH(clone_each_way),
        EACH(use_files),
        EACH(read_keys),
        EACH(get_layer),
        EACH(set_layer),
        EACH(set_labels),
        EACH(set_names),
        EACH(set_categories),
        EACH(predict),
        EACH(predict_csr),
        EACH(predict_interval),
        EACH(fit),
        EACH(fit_csr_with_context),
        EACH(stream_a_row),
        EACH(stream_new_things),
        EACH(merge),
        EACH(solve),
        EACH(score),
        cmocka_unit_test(only_a_large_row_takes_the_heap_and_it_fails_cleanly),
        cmocka_unit_test(larger_jobs_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, enter_empty_folder, leave_folder);
}
