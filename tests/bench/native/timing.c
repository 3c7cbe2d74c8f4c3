#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void die(const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

void *allocate(int64_t bytes)
{
    void *memory = malloc((size_t)bytes);
    if (!memory)
        die("out of memory");
    return memory;
}

int64_t parse_count(const char *text)
{
    char *end;
    int64_t count = strtoll(text, &end, 10);
    if (*end || count < 1)
        die("a count must be a positive integer");
    return count;
}

static float *read_floats(const char *path, int64_t count)
{
    float *values = allocate(count * (int64_t)sizeof *values);
    FILE *file = fopen(path, "rb");
    if (!file || fread(values, sizeof *values, (size_t)count, file) != (size_t)count)
        die("cannot read the rows");
    (void)fclose(file);
    return values;
}

table read_table(const char *rows, const char *cols, const char *x_path, const char *y_path)
{
    table data = {.rows = parse_count(rows), .cols = parse_count(cols)};
    data.x = read_floats(x_path, data.rows * data.cols);
    data.y = read_floats(y_path, data.rows);
    return data;
}

void write_file(const char *path, const void *content, int64_t bytes)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content, 1, (size_t)bytes, file) != (size_t)bytes || fclose(file) != 0)
        die("cannot write the results");
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* getrusage would count the parent's peak too. */
static long long peak_bytes(void)
{
    char line[256];
    long long kilobytes = 0;
    FILE *file = fopen("/proc/self/status", "r");
    if (!file)
        die("cannot read /proc/self/status");
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kilobytes = strtoll(line + 6, NULL, 10);
    (void)fclose(file);
    return 1024 * kilobytes;
}

void time_call(int64_t (*call)(void *), void *state, const char *least)
{
    /* OpenBLAS's threads spin for a moment after it loads. */
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);

    long long before = peak_bytes();
    call(state);
    long long memory = peak_bytes() - before;

    double seconds = strtod(least, NULL), start = now(), elapsed;
    int64_t units = 0;
    do {
        units += call(state);
        elapsed = now() - start;
    } while (elapsed < seconds);
    printf("%g %lld\n", elapsed / (double)units, memory);
}
