/* The limits on sizes, which docs/c-api.md states. Within them no index arithmetic overflows. */
#pragma once

#include <stdint.h>

#define NN__MAX_ROWS (INT64_C(1) << 40)
#define NN__MAX_COUNT (INT64_C(1) << 60) /* of rows or steps, over a model's life */
#define NN__MAX_FEATURES (INT64_C(1) << 26)
#define NN__MAX_VALUES (INT64_C(1) << 27) /* that an encoder gives */
#define NN__MAX_WEIGHTS (INT64_C(1) << 31)

enum {
    NN__MAX_OUTPUTS = 1 << 15, /* classes, targets or labels */
    NN__MAX_LEVELS = 1 << 20,  /* of a category */
    NN__MAX_MEMBERS = 64,
    NN__MAX_LINKS = 128, /* linear units beside an ELM's hidden ones */
    NN__MAX_RIDGES = 4,  /* different ones, for an ELM's targets */
    NN__MAX_HIDDEN_LAYERS = 64,
    NN__MAX_MLP_UNITS = 1 << 20,
    NN__MAX_ELM_UNITS = 20000 /* LAPACK's SVD workspace outgrows 32 bits at 23170 */
};

/* Features, targets and row weights to train on: their weighted squares must sum to a number. */
#define NN__MAX_MAGNITUDE 1e90
