/* The host's threads use the library at once. Only the main thread may use cmocka, so the others
 * count what goes wrong. */
#include "fuzz/specimens.h"
#include "support/check.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_KINDS = 4, MOST_CALLERS = 200 };

/* A fitted model with its rows and its answers, found while there was one thread. */
typedef struct subject {
    nn_model *model;
    sample rows;
    nn_output scores;
    snapshot file;
} subject;

typedef struct caller {
    const subject *subject;
    pthread_barrier_t *all;
    int index, n_faults;
} caller;

static subject subject_of(const char *name, const char *options)
{
    subject s = {.model = specimen_model(specimen_named(name))};
    set_options(s.model, options);
    s.rows = sample_for(s.model, shape_of(s.model, NN_F64), 0, 200);
    assert_ok(nn_fit(s.model, &s.rows.x, &s.rows.y, NULL));
    s.scores = scores_of(s.model, &s.rows.x);
    s.file = snapshot_of(s.model);
    return s;
}

static void free_subject(subject s)
{
    nn_model_destroy(s.model);
    sample_free(s.rows);
    free(s.scores.values);
    free(s.file.bytes);
}

static int count_wrong_scores(const nn_model *model, const subject *s, double tolerance)
{
    const nn_output scores = scores_of(model, &s->rows.x);
    int n_wrong = 0;
    for (int64_t i = 0; i < scores.rows * scores.cols; i++)
        n_wrong +=
            !(fabs(((double *)scores.values)[i] - ((double *)s->scores.values)[i]) <= tolerance);
    free(scores.values);
    return n_wrong;
}

static int read_shared_model(const subject *s)
{
    double scores[3];
    int64_t size = 0;
    int n_faults = count_wrong_scores(s->model, s, 0);
    n_faults +=
        nn_predict_row_f64(s->model, s->rows.x.values, s->rows.x.cols, NULL, scores, 3) != NN_OK;
    n_faults += scores[0] != *(double *)s->scores.values;

    unsigned char *bytes = malloc(s->file.size);
    n_faults += nn_model_save_memory(s->model, bytes, s->file.size, &size) != NN_OK;
    n_faults += memcmp(bytes, s->file.bytes, size) != 0;
    free(bytes);
    return n_faults;
}

/* Every thread has failed before any reads its message. */
static int fail_with_own_message(nn_model *model, const caller *self)
{
    const subject *s = self->subject;
    const nn_matrix more =
        nn_matrix_strided(NN_F64, s->rows.y.values, 1000 + self->index, s->rows.y.cols, 0, 0);
    char rows[16];
    (void)snprintf(rows, sizeof rows, "%d", (int)more.rows);
    const nn_status status = nn_fit(model, &s->rows.x, &more, NULL);
    pthread_barrier_wait(self->all);
    return status != NN_ERROR_ARGUMENT || !strstr(nn_last_error(), rows);
}

static void *call(void *argument)
{
    caller *self = argument;
    const subject *s = self->subject;
    nn_model *own = NULL;
    pthread_barrier_wait(self->all);
    self->n_faults += read_shared_model(s);
    self->n_faults += nn_model_clone(s->model, NN_CLONE_SERVING, &own) != NN_OK;
    self->n_faults += nn_fit(own, &s->rows.x, &s->rows.y, NULL) != NN_OK;
    self->n_faults += read_shared_model(s);
    self->n_faults += fail_with_own_message(own, self);
    self->n_faults += count_wrong_scores(own, s, 1e-9);
    nn_model_destroy(own);
    return NULL;
}

static void run_callers(const subject *subjects, int n_subjects, int n_callers)
{
    pthread_t threads[MOST_CALLERS];
    caller callers[MOST_CALLERS];
    pthread_barrier_t all;
    pthread_barrier_init(&all, NULL, n_callers);
    for (int i = 0; i < n_callers; i++) {
        callers[i] = (caller){&subjects[i % n_subjects], &all, i, 0};
        assert_int_equal(pthread_create(&threads[i], NULL, call, &callers[i]), 0);
    }
    int n_faults = 0;
    for (int i = 0; i < n_callers; i++) {
        pthread_join(threads[i], NULL);
        n_faults += callers[i].n_faults;
    }
    pthread_barrier_destroy(&all);
    assert_int_equal(n_faults, 0);
}

static void threads_share_models_while_they_fit_their_own_and_fail(void **state)
{
    (void)state;
    const subject subjects[N_KINDS] = {subject_of("perceptron", ""),
                                       subject_of("mlp", "hidden=96,96 threads=2 batch_size=200"),
                                       subject_of("mlp_members", "members=3 threads=2 epochs=20"),
                                       subject_of("elm", "hidden=40 threads=2")};
    run_callers(subjects, N_KINDS, 4 * N_KINDS);
    for (int i = 0; i < N_KINDS; i++)
        free_subject(subjects[i]);
}

static void two_hundred_callers_get_the_serial_answers(void **state)
{
    (void)state;
    const subject subjects[] = {subject_of("elm", "hidden=32 ridge=0.01"),
                                subject_of("elm_gram", "hidden=32 ridge=0.01")};
    run_callers(subjects, COUNT(subjects), MOST_CALLERS);
    for (int64_t i = 0; i < COUNT(subjects); i++)
        free_subject(subjects[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_models_while_they_fit_their_own_and_fail),
        cmocka_unit_test(two_hundred_callers_get_the_serial_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
