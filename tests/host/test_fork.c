/* A forked child can use the library, whatever its parent was doing. */
#include "fuzz/specimens.h"
#include "support/check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last two are large enough for the library's threads, and the last for OpenBLAS's. */
static const char *const options[] = {[NN_PERCEPTRON] = "epochs=2",
                                      [NN_MLP] = "hidden=96,96 epochs=1 batch_size=500 threads=2",
                                      [NN_ELM] = "hidden=96 threads=2 solver=svd ridge=1"};

typedef struct work {
    nn_model *model;
    sample rows;
    atomic_bool is_over;
    atomic_int n_rounds;
} work;

static bool fits_and_predicts(const work *w)
{
    nn_model *own = NULL;
    const nn_output labels = output_of(w->rows.x.rows, 1);
    const bool is_ok = nn_predict(w->model, &w->rows.x, &labels) == NN_OK &&
                       nn_model_clone(w->model, NN_CLONE_ALL, &own) == NN_OK &&
                       nn_fit(own, &w->rows.x, &w->rows.y, NULL) == NN_OK;
    free(labels.values);
    nn_model_destroy(own);
    return is_ok;
}

static void assert_child_works(const work *w)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(300); /* a deadlock must not outlive the test */
        _exit(fits_and_predicts(w) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int ending = -1;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

static void *keep_busy(void *argument)
{
    work *w = argument;
    for (; !w->is_over; w->n_rounds++)
        if (!fits_and_predicts(w))
            abort();
    return NULL;
}

static void fork_on_each_kind(bool is_busy)
{
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
        work w = {.model = model_with(kind, options[kind])};
        w.rows = sample_for(w.model, (sample_shape){4, 3, NN_F64}, 0, 1500);
        assert_ok(nn_fit(w.model, &w.rows.x, &w.rows.y, NULL));

        pthread_t thread = {0};
        if (is_busy)
            assert_int_equal(pthread_create(&thread, NULL, keep_busy, &w), 0);
        while (is_busy && w.n_rounds == 0)
            usleep(100);
        for (int i = 0; i < (is_busy ? 4 : 1); i++)
            assert_child_works(&w);
        w.is_over = true;
        if (is_busy)
            pthread_join(thread, NULL);
        assert_true(fits_and_predicts(&w));
        sample_free(w.rows);
        nn_model_destroy(w.model);
    }
}

static void a_child_fits_after_its_parent_has(void **state)
{
    (void)state;
    fork_on_each_kind(false);
}

static void a_child_fits_while_another_thread_predicts_and_fits(void **state)
{
    (void)state;
    /* AddressSanitizer's allocator, unlike the C library's, can be left locked by such a fork. */
#ifdef IS_SANITIZED
    skip();
#endif
    fork_on_each_kind(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_fits_after_its_parent_has),
        cmocka_unit_test(a_child_fits_while_another_thread_predicts_and_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
