#include "linalg/gate.h"

#include <cblas.h>
#include <pthread.h>

enum { MOST_CALLERS = 16 };

static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER; /* held by whoever enters next */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t caller_left = PTHREAD_COND_INITIALIZER;
static int n_callers;

/* Returns with both locks held. */
static void wait_for_fewer_than(int limit)
{
    pthread_mutex_lock(&turnstile);
    pthread_mutex_lock(&mutex);
    while (n_callers >= limit)
        pthread_cond_wait(&caller_left, &mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
    pthread_mutex_unlock(&turnstile);
}

/* OpenBLAS stops its threads at a fork, which must not happen under one of our calls. */
static void before_fork(void)
{
    wait_for_fewer_than(1);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, unlock, unlock);
}

void nn__enter_blas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);

    wait_for_fewer_than(openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : MOST_CALLERS);
    n_callers++;
    unlock();
}

void nn__leave_blas(void)
{
    pthread_mutex_lock(&mutex);
    n_callers--;
    pthread_cond_signal(&caller_left);
    pthread_mutex_unlock(&mutex);
}

const char *nn__blas_info(void)
{
    return openblas_get_config();
}
