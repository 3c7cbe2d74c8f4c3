#include "platform/gate.h"

#include "platform/once.h"

static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER; /* held by whoever enters next */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t caller_left = PTHREAD_COND_INITIALIZER;
static int n_callers;
static bool is_child;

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

static void before_fork(void)
{
    wait_for_fewer_than(1);
}

static void in_child(void)
{
    is_child = true;
    unlock();
}

static void handle_forks(void)
{
    pthread_atfork(before_fork, unlock, in_child);
}

void nn__enter_gate(int limit)
{
    NN__ONCE(handle_forks);
    wait_for_fewer_than(limit);
    n_callers++;
    unlock();
}

void nn__leave_gate(void)
{
    pthread_mutex_lock(&mutex);
    n_callers--;
    pthread_cond_signal(&caller_left);
    pthread_mutex_unlock(&mutex);
}

bool nn__is_forked_child(void)
{
    return is_child;
}
