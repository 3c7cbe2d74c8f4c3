/* Checks for code that also runs outside cmocka: a fuzzer keeps the input of an abort. */
#pragma once

#include <shallownn/nn.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define insist(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))

static inline _Noreturn void give_up(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: not true: %s\nlast error: %s\n", file, line, condition,
                  nn_last_error());
    abort();
}

/* Of the exact size, so that a sanitizer sees an overrun. Some tests make calloc fail, and a
 * compiler turns malloc and memset into that. */
static inline void *zeros(int64_t count, size_t size)
{
    void *block = aligned_alloc(1, count * size);
    insist(block);
    return memset(block, 0, count * size);
}
