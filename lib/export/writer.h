/* The text of a C file. In templates and formats, '@' stands for the caller's prefix. */
#pragma once

#include "base/base.h"

typedef struct nn__writer {
    const char *prefix;
    char *text; /* NULL while measuring */
    int64_t size;
    int64_t n_elements; /* of the array that is being written */
} nn__writer;

void nn__write(nn__writer *w, const char *template);

/* For integers and our own words, which no locale changes. */
__attribute__((format(printf, 2, 3))) void nn__print(nn__writer *w, const char *format, ...);

/* Ends an array whose declaration, up to its brace, has been written, and then its elements. */
void nn__end_array(nn__writer *w);

void nn__write_integer(nn__writer *w, int64_t value);
void nn__write_real(nn__writer *w, double value, bool is_float);
void nn__write_string(nn__writer *w, const char *string);

/* Starts an array of the smallest type that holds the integers from -most to most. */
void nn__begin_integers(nn__writer *w, const char *name, int64_t most);
