/* The library leaves the host's process alone. */
#include "base/watch.h"
#include "fuzz/exercise.h"
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <cblas.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Many of these calls fail. */
static void use_everything(void)
{
    for (const specimen *s = specimens; s->name; s++) {
        nn_model *model = specimen_model(s);
        exercise_queries(model);
        exercise_training(model, true);
        nn_model_destroy(model);
        nn_model_load("/dev/null", &model);
    }
}

static void it_prints_nothing(void **state)
{
    (void)state;
    const int log = open("log", O_WRONLY | O_CREAT, 0600);
    const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    (void)fflush(NULL);
    assert_true(dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0);
    use_everything();
    (void)fflush(NULL);
    assert_true(dup2(saved[0], STDOUT_FILENO) >= 0 && dup2(saved[1], STDERR_FILENO) >= 0);

    const snapshot printed = read_bytes("log");
    assert_string_equal((char *)printed.bytes, "");
    free(printed.bytes);
}

static void it_leaves_blas_threads_signals_and_descriptors_alone(void **state)
{
    (void)state;
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    openblas_set_num_threads(3);
    const int n_blas_threads = openblas_get_num_threads();
    const int n_descriptors = count_entries("/proc/self/fd");

    use_everything();
    assert_int_equal(openblas_get_num_threads(), n_blas_threads);
    assert_int_equal(count_entries("/proc/self/fd"), n_descriptors);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now = {0};
        sigaction(number, NULL, &now);
        assert_true(now.sa_handler == before[number].sa_handler);
    }
}

static void assert_rows_are_free(const nn_model *model)
{
    const sample narrow = sample_for(model, shape_of(model, NN_F32), 0, 1);
    const sample wide = sample_for(model, shape_of(model, NN_F64), 0, 1);
    int64_t room = 0;
    int64_t *label = integer_or(model, "n_classes", 0) ? &room : NULL;
    reset_watch();
    assert_ok(nn_predict_row_f32(model, narrow.x.values, narrow.x.cols, label, (float[5]){0}, 5));
    assert_ok(nn_predict_row_f64(model, wide.x.values, wide.x.cols, label, (double[5]){0}, 5));
    assert_int_equal(watched.n_allocations + watched.n_locks + watched.n_threads, 0);
    sample_free(narrow);
    sample_free(wide);
}

static void one_row_takes_no_heap_lock_or_thread(void **state)
{
    (void)state;
    for (const specimen *s = specimens; s->name; s++) {
        nn_model *model = specimen_model(s);
        const bool may_be_sparse = s->kind == NN_ELM && s->shape.n_features > 4;
        if (integer_or(model, "fitted", 0) && !may_be_sparse)
            assert_rows_are_free(model);
        nn_model_destroy(model);
    }
    nn_model *widest = model_with(NN_MLP, "");
    assert_ok(give_layer(widest, 0, 1024, 1024));
    assert_ok(give_layer(widest, 1, 1024, 3));
    assert_rows_are_free(widest);
    nn_model_destroy(widest);
}

typedef struct listener {
    int n_calls, last_call;
    double fraction;
} listener;

static int32_t cancel_at_last_call(void *user, double fraction, int64_t epochs, double loss)
{
    (void)epochs, (void)loss;
    listener *self = user;
    self->fraction = fraction;
    return ++self->n_calls == self->last_call ? NN_CANCEL : NN_CONTINUE;
}

/* Cancels at each call of the callback in turn, and returns the fraction done at the first. */
static double cancel_everywhere(__typeof__(nn_fit) *train, nn_model *model, int64_t n_rows)
{
    const sample rows = sample_for(model, shape_of(model, NN_F32), 0, n_rows);
    const snapshot before = snapshot_of(model);
    nn_fit_context *context = NULL;
    assert_ok(nn_fit_context_create(&context));
    double first_fraction = 1;
    for (int last_call = 1; last_call <= 4; last_call++) {
        listener heard = {.last_call = last_call};
        assert_ok(nn_fit_context_set_progress(context, cancel_at_last_call, &heard));
        const nn_status status = train(model, &rows.x, &rows.y, context);
        if (status == NN_OK && heard.n_calls > 0 && heard.n_calls < last_call)
            break;
        assert_fails(NN_ERROR_CANCELLED, "cancelled", status);
        assert_int_equal(heard.n_calls, last_call);
        assert_unchanged(model, before);
        first_fraction = last_call == 1 ? heard.fraction : first_fraction;
        if (n_rows > SPECIMEN_ROWS)
            break;
    }
    nn_fit_context_destroy(context);
    free(before.bytes);
    sample_free(rows);
    return first_fraction;
}

static void cancelling_is_prompt_and_keeps_nothing(void **state)
{
    (void)state;
    for (const char *const *name = one_of_each_kind; *name; name++) {
        nn_model *model = specimen_model(specimen_named(*name));
        cancel_everywhere(nn_partial_fit, model, 3);
        cancel_everywhere(nn_fit, model, SPECIMEN_ROWS);
        nn_model_destroy(model);
    }
    nn_model *model = model_with(NN_ELM, "hidden=512 threads=1 ridge=1");
    assert_between(cancel_everywhere(nn_fit, model, 100000), 0, 0.5);
    nn_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_prints_nothing),
        cmocka_unit_test(one_row_takes_no_heap_lock_or_thread),
        cmocka_unit_test(cancelling_is_prompt_and_keeps_nothing),
        cmocka_unit_test(it_leaves_blas_threads_signals_and_descriptors_alone),
    };
    return cmocka_run_group_tests(tests, enter_empty_folder, leave_folder);
}
