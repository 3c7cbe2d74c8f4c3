/* A classifier's classes, between the library's labels and the user's words. */
#pragma once

#include "schema.h"

typedef struct classes {
    int64_t count; /* 0 for a regression */
    double *labels;
    const char **names;
} classes;

/* Of a fitted model. */
classes classes_of(const nn_model *model, const schema *s);

/* The place of a label in an increasing list that holds it. */
size_t place_of_label(double label, const double *labels, size_t count);

/* Compares doubles, for qsort. */
int by_value(const void *a, const void *b);
