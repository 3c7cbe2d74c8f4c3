/* Small models, in every state that a model can be in. They seed the fuzzer, and the tests of
 * files, faults and hosts go through all of them. */
#pragma once

#include "fuzz/sample.h"

/* What has been done to a specimen, in this order. */
enum {
    GIVEN_FIRST_LAYER = 1 << 0,
    GIVEN_SECOND_LAYER = 1 << 1,
    FITTED = 1 << 2,
    FITTED_ON_CSR = 1 << 3,
    STREAMED = 1 << 4,
    WOKEN = 1 << 5, /* streamed a few rows in which a constant column varies */
    EMPTIED = 1 << 6,
    SERVING = 1 << 7,
    NAMED = 1 << 8,
    RAW = 1 << 9 /* from the start, its rows have a category and gaps */
};

enum { SPECIMEN_ROWS = 120, SPECIMEN_UNITS = 5, SPECIMEN_LEVELS = 12 };

typedef struct specimen {
    const char *name;
    int32_t kind;
    int history;
    sample_shape shape;
    const char *options;
} specimen;

/* The last has no name. */
extern const specimen specimens[];

const specimen *specimen_named(const char *name);
nn_model *specimen_model(const specimen *s);

/* The names of a fitted specimen of each kind, and then NULL. */
extern const char *const one_of_each_kind[];

/* The caller frees the values. */
nn_output scores_of(const nn_model *model, const nn_matrix *x);

/* Sets a layer of arbitrary weights. */
nn_status give_layer(nn_model *model, int64_t layer, int64_t n_inputs, int64_t n_units);
