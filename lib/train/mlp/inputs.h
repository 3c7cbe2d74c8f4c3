/* The inputs that a member learns, in training. */
#pragma once

#include "train/mlp/member.h"

/* Rows as nn__learnt_inputs reads them. The members share them, and they spare each epoch the
 * encoder's work. */
typedef struct nn__cells {
    void *values;
    int64_t stride;
} nn__cells;

nn_status nn__cells_create(nn__arena *arena, const nn__predictor *predictor,
                           const nn__dataset *data, nn__cells *cells);

typedef struct nn__inputs {
    const nn__member *member;
    nn__learnt_inputs kernel;
    nn__layer curves, curve_gradient; /* the values at the knots */
} nn__inputs;

/* For tiles of up to the size of `tile`. `gradients` has the shapes of the member's blocks. */
nn_status nn__inputs_create(nn__arena *arena, const nn__tables *tables, const nn__member *member,
                            const nn__layer *gradients, nn__cells cells, const nn__tile *tile,
                            nn__inputs *inputs);

/* Call after the steps of the curves have changed. */
void nn__inputs_refresh(const nn__inputs *inputs);

/* Turns the gradient that the tiles have added to the curves into that of their steps. */
void nn__inputs_finish_gradient(const nn__inputs *inputs, const nn__layer *gradients);
