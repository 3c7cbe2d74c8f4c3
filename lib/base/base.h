/* What every file of the library uses: the way to fail, and a little integer arithmetic. */
#pragma once

#include <shallownn/nn.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sets this thread's message. Call it through nn__fail, where the cause is known. */
void nn__set_error(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

const char *nn__error_message(void);

/* `return nn__fail(NN_ERROR_DATA, "row %lld ...", row);` */
#define nn__fail(status, ...) (nn__set_error(__VA_ARGS__), (nn_status)(status))

/* Passes a failure up. Nothing leaks, since all memory belongs to arenas that outlive the call. */
#define NN__TRY(call)                                                                              \
    do {                                                                                           \
        const nn_status tried = (call);                                                            \
        if (tried != NN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Fails, naming the argument, if a pointer is NULL. */
#define NN__REQUIRE(pointer)                                                                       \
    NN__TRY((pointer) ? NN_OK : nn__fail(NN_ERROR_ARGUMENT, "%s is NULL", #pointer))

#define NN__COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

/* An int64_t as the argument of "%lld". */
#define LLD(value) ((long long)(value))

static inline int64_t nn__min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t nn__max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t nn__clamp(int64_t value, int64_t low, int64_t high)
{
    return nn__min(nn__max(value, low), high);
}

static inline int64_t nn__ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t nn__round_up(int64_t value, int64_t multiple)
{
    return nn__ceil_div(value, multiple) * multiple;
}
