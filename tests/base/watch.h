/* Counts what the library asks of the C library, and refuses it on demand. The linker's --wrap
 * sends the calls here. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct watch {
    int64_t n_allocations;      /* attempts, by calloc or malloc */
    int64_t failing_allocation; /* the count at which calloc fails, once; 0 for never */
    int64_t n_live_blocks;      /* of calloc's */
    int64_t n_threads, n_joins, n_refused_threads;
    int64_t most_threads;           /* beyond this many, pthread_create fails */
    int64_t n_threads_with_signals; /* that were started with SIGINT not blocked */
    atomic_int_fast64_t n_locks;
} watch;

extern watch watched;

/* Zeroes the counts but for the live blocks, and refuses nothing. */
void reset_watch(void);
