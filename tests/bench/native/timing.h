/* What the timed C programs share: their rows, their stopwatch and their way to fail. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdint.h>

enum { SINGLE_ROWS = 1000 }; /* that a loop of predictions goes round, as in work.py */

typedef struct table {
    int64_t rows, cols;
    float *x, *y;
} table;

_Noreturn void die(const char *message);

/* These live until the program ends. */
void *allocate(int64_t bytes);
int64_t parse_count(const char *text);

/* Reads row-major float32 features and one column of float32 targets. */
table read_table(const char *rows, const char *cols, const char *x_path, const char *y_path);

void write_file(const char *path, const void *content, int64_t bytes);

/* Repeats `call`, which returns the units of work that it did, for `least` seconds. Prints the
 * seconds for a unit, and the peak bytes of a first call that is not timed. */
void time_call(int64_t (*call)(void *), void *state, const char *least);

#endif
