/* The predictor's tables and layers as flat arrays, for those who translate it (docs/export.md). */
#pragma once

#include "runtime/predictor.h"

/* Counts the values that it is given, and keeps them if it has room. */
typedef struct nn__list {
    double *values;
    int64_t count;
} nn__list;

typedef void nn__describe_fn(const nn__predictor *predictor, nn__list *list);

nn__describe_fn nn__list_slots, nn__list_table_shapes, nn__list_table_keys, nn__list_table_rows,
    nn__list_layer_shapes, nn__list_layer_weights, nn__list_first_biases, nn__list_sharpness;
