#include "linalg/gate.h"

#include <cblas.h>
#include <pthread.h>
#include <stdbool.h>

enum { MOST_CALLERS = 16 };

static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER; /* held by whoever enters next */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t caller_left = PTHREAD_COND_INITIALIZER;
static int n_callers;

/* In a forked child, OpenBLAS's OpenMP build waits for ever for threads that were not copied. So
 * there the calling thread's OpenMP count is 1 during our calls. Other builds lack these two. */
int omp_get_max_threads(void) __attribute__((weak));
void omp_set_num_threads(int count) __attribute__((weak));
static bool has_lost_threads;
static _Thread_local int hosts_count;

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

static void in_child(void)
{
    has_lost_threads = openblas_get_parallel() == OPENBLAS_OPENMP && omp_set_num_threads;
    unlock();
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, unlock, in_child);
}

void nn__enter_blas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);

    wait_for_fewer_than(openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : MOST_CALLERS);
    n_callers++;
    unlock();
    if (has_lost_threads) {
        hosts_count = omp_get_max_threads();
        omp_set_num_threads(1);
    }
}

void nn__leave_blas(void)
{
    if (has_lost_threads)
        omp_set_num_threads(hosts_count);
    pthread_mutex_lock(&mutex);
    n_callers--;
    pthread_cond_signal(&caller_left);
    pthread_mutex_unlock(&mutex);
}

const char *nn__blas_info(void)
{
    return openblas_get_config();
}
