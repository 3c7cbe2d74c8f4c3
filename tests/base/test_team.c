/* The library's own threads. */
#include "base/watch.h"
#include "fuzz/specimens.h"
#include "support/check.h"

#include <signal.h>
#include <stdlib.h>

/* Each is enough work for threads. */
static const struct job {
    int32_t kind;
    sample_shape shape;
    int64_t n_rows;
    const char *options;
} jobs[] = {
    {NN_PERCEPTRON, {200, 12, NN_F64}, 12000, "epochs=1"},
    {NN_MLP, {4, 3, NN_F32}, 4000, "hidden=96,96 epochs=1 batch_size=512"},
    {NN_ELM, {4, 3, NN_F32}, 12000, "hidden=96 solver=gram ridge=100"},
    {NN_ELM, {160, 3, NN_F64}, 4000, "hidden=64 solver=svd init=normal"},
};

typedef struct outcome {
    snapshot file;
    nn_output scores;
    watch seen;
} outcome;

static outcome fit_and_predict(const struct job *job, int threads, int64_t most_threads)
{
    nn_model *model = model_with(job->kind, job->options);
    assert_ok(nn_set_int(model, "threads", threads));
    const sample rows = sample_for(model, job->shape, 0, job->n_rows);
    reset_watch();
    watched.most_threads = most_threads;
    assert_ok(nn_fit(model, &rows.x, &rows.y, NULL));
    const nn_output scores = scores_of(model, &rows.x);
    const outcome result = {snapshot_of(model), scores, watched};
    sample_free(rows);
    nn_model_destroy(model);
    return result;
}

static void free_outcome(outcome result)
{
    free(result.file.bytes);
    free(result.scores.values);
}

static void threads_that_cannot_start_are_done_without(void **state)
{
    (void)state;
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        const outcome full = fit_and_predict(&jobs[i], 3, INT64_MAX);
        for (int64_t most_threads = 0; most_threads < 2; most_threads++) {
            const outcome starved = fit_and_predict(&jobs[i], 3, most_threads);
            assert_true(starved.seen.n_refused_threads > 0);
            assert_int_equal(starved.seen.n_joins, most_threads);
            assert_int_equal(starved.file.size, full.file.size);
            assert_memory_equal(starved.file.bytes, full.file.bytes, full.file.size);
            assert_memory_equal(starved.scores.values, full.scores.values,
                                full.scores.rows * full.scores.cols * sizeof(double));
            free_outcome(starved);
        }
        free_outcome(full);
    }
}

static void threads_end_with_the_call_and_take_no_signals(void **state)
{
    (void)state;
    sigset_t blocked;
    sigemptyset(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        const outcome result = fit_and_predict(&jobs[i], 2, INT64_MAX);
        assert_true(result.seen.n_threads > 0);
        assert_int_equal(result.seen.n_joins, result.seen.n_threads);
        assert_int_equal(result.seen.n_threads_with_signals, 0);
        pthread_sigmask(SIG_SETMASK, NULL, &blocked);
        assert_false(sigismember(&blocked, SIGINT));
        free_outcome(result);
    }
}

/* Every way into OpenBLAS and its threads takes a lock, so a job with no lock and no thread of
 * ours uses one CPU. */
static void one_thread_means_one_cpu(void **state)
{
    (void)state;
    for (int64_t i = 0; i < COUNT(jobs); i++) {
        const outcome result = fit_and_predict(&jobs[i], 1, INT64_MAX);
        assert_int_equal(result.seen.n_threads, 0);
        assert_int_equal(result.seen.n_locks > 0, jobs[i].kind == NN_ELM);
        free_outcome(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_cannot_start_are_done_without),
        cmocka_unit_test(threads_end_with_the_call_and_take_no_signals),
        cmocka_unit_test(one_thread_means_one_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
