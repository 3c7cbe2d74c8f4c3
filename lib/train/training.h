/* What fits start from, beside their rows. */
#pragma once

#include "runtime/model.h"
#include "train/warmup.h"

/* The layers that the caller set: dense, in float64 and in the caller's units. */
typedef struct nn__given {
    nn__arena arena;
    int64_t n_layers;
    nn__layer *layers;
} nn__given;

typedef struct nn__training {
    nn__given given;
    nn__warmup warmup;
} nn__training;

/* See nn_set_layer. `weights` and the column `biases` have been checked as views. */
nn_status nn__model_set_layer(nn_model *model, int64_t index, const nn_matrix *weights,
                              const nn_matrix *biases);

static inline nn_status nn__fail_radial_given(void)
{
    return nn__fail(NN_ERROR_OPTION, "radial units cannot be set by hand: set another activation");
}
