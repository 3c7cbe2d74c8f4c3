/* One step of a member: forward, backward, and the optimiser's update. */
#pragma once

#include "train/mlp/inputs.h"

/* How a block moves in a step. */
typedef struct nn__pace {
    double rate, bias_rate, shrink;
} nn__pace;

typedef struct nn__update {
    nn__step step;               /* gives the gradient's scale, the decay and the betas */
    const nn__pace *paces;       /* of each block, at the top of the schedule */
    double of_rates, of_shrinks; /* what this step has of those */
    int64_t number;              /* of the step, from 1 */
    bool is_last;
    double doubt; /* see nn__loss */
} nn__update;

typedef struct nn__layer_tiles nn__layer_tiles;

/* The tiles of one member in training. Its result does not depend on the number of parts. */
typedef struct nn__backprop {
    const nn__predictor *predictor; /* for its encoder and its output stage */
    const nn__member *member;
    const nn__dataset *data;
    nn__layer *first_moments, *second_moments; /* the second are NULL for SGD */
    nn__team *team;

    int64_t n_parts, chunk_rows;
    nn__layer *gradients;   /* one for each block */
    nn__layer_tiles *tiles; /* one for each layer */
    nn__reader *readers;    /* one for each part, all reading into `inputs`; or else: */
    nn__inputs learnt;
    nn__tile inputs;
    void *input_deltas, *targets;
    int64_t *classes;
    double *weights, *losses;
    int64_t *touched, n_touched; /* the inputs of a sparse batch */
    bool *is_touched;

    /* The work in hand. */
    nn__rows chunk;
    double weight_scale;
    const nn__update *update; /* NULL while only scoring */
    double *n_right;
    bool is_first_chunk, is_last_chunk;
} nn__backprop;

/* For batches of up to `batch_rows`. The caller has set the fields up to `team`. */
nn_status nn__backprop_create(nn__arena *arena, nn__cells cells, int64_t batch_rows,
                              int64_t n_parts, nn__backprop *b);

/* Steps the member on one batch, and returns the sum of its rows' losses. In both, a row's weight
 * is divided by the mean weight. */
double nn__backprop_step(nn__backprop *b, nn__rows batch, const nn__update *update);

/* Call after the member's parameters were changed by other means. */
void nn__backprop_refresh(const nn__backprop *b);

/* The sum of the losses, with no step. With one part, `n_right` may be set, and then gains the
 * weight of the rows whose label or labels are right. */
double nn__backprop_loss(nn__backprop *b, nn__rows rows, double *n_right);
