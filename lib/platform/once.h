#pragma once

#include <pthread.h>

/* Calls `function` the first time that any thread comes here. The others wait for it. */
#define NN__ONCE(function)                                                                         \
    do {                                                                                           \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                            \
        pthread_once(&once, function);                                                             \
    } while (0)
