#include "base/watch.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 1 << 14 };

watch watched = {.most_threads = INT64_MAX};
static void *live_blocks[MOST_BLOCKS];

void reset_watch(void)
{
    watched = (watch){.n_live_blocks = watched.n_live_blocks, .most_threads = INT64_MAX};
}

__typeof__(calloc) __real_calloc;
__typeof__(malloc) __real_malloc;
__typeof__(free) __real_free;
__typeof__(pthread_create) __real_pthread_create;
__typeof__(pthread_join) __real_pthread_join;
__typeof__(pthread_tryjoin_np) __real_pthread_tryjoin_np;
__typeof__(pthread_mutex_lock) __real_pthread_mutex_lock;

void *__wrap_calloc(size_t count, size_t size)
{
    if (++watched.n_allocations == watched.failing_allocation)
        return NULL;
    if (watched.n_live_blocks == MOST_BLOCKS)
        abort();
    return live_blocks[watched.n_live_blocks++] = __real_calloc(count, size);
}

void *__wrap_malloc(size_t size)
{
    watched.n_allocations++;
    return __real_malloc(size);
}

void __wrap_free(void *block)
{
    for (int64_t i = watched.n_live_blocks - 1; i >= 0; i--) {
        if (live_blocks[i] == block) {
            live_blocks[i] = live_blocks[--watched.n_live_blocks];
            break;
        }
    }
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    if (watched.n_threads >= watched.most_threads) {
        watched.n_refused_threads++;
        return EAGAIN;
    }
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    watched.n_threads_with_signals += !sigismember(&blocked, SIGINT);
    watched.n_threads++;
    return __real_pthread_create(thread, attributes, start, argument);
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    watched.n_joins++;
    return __real_pthread_join(thread, result);
}

int __wrap_pthread_tryjoin_np(pthread_t thread, void **result)
{
    const int error = __real_pthread_tryjoin_np(thread, result);
    watched.n_joins += error == 0;
    return error;
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    watched.n_locks++;
    return __real_pthread_mutex_lock(mutex);
}
