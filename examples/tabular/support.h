/* Messages and memory for a program that does one job and exits. */
#pragma once

#include <shallownn/nn.h>

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Both write one line to standard error. */
PRINTF_LIKE void note(const char *format, ...);
PRINTF_LIKE _Noreturn void stop(const char *format, ...);

/* Stops with the library's message unless the status is NN_OK. */
void check(nn_status status);

int64_t int_of(const nn_model *model, const char *key);

/* Zeroed room that lasts until the program ends. */
void *allocate(size_t count, size_t size);

#define NEW(type, count) ((type *)allocate(count, sizeof(type)))

PRINTF_LIKE char *text_of(const char *format, ...);

/* Without the space at either end. */
const char *trimmed(const char *text);

/* Text from a file, made fit for a terminal: short, and with no control characters. */
const char *shown(const char *text);
