/* One step of an MLP: forward, backward, and the optimiser's update. */
#pragma once

#include "kernels/training/training.h"
#include "platform/team.h"
#include "runtime/predictor.h"
#include "train/data/dataset.h"

typedef struct nn__layer_tiles nn__layer_tiles;

/* The tiles of one network in training. Its result does not depend on the number of parts. */
typedef struct nn__backprop {
    const nn__predictor *predictor;
    const nn__dataset *data;
    nn__layer *first_moments, *second_moments; /* the second are NULL for SGD */
    nn__team *team;

    int64_t n_parts, chunk_rows;
    nn__layer_tiles *tiles; /* one for each layer */
    nn__reader *readers;    /* one for each part, all reading into `inputs` */
    nn__tile inputs;
    void *targets;
    int64_t *classes;
    double *weights, *losses;
    int64_t *touched, n_touched; /* the features of a sparse batch */
    bool *is_touched;

    /* The work in hand. */
    nn__rows chunk;
    double weight_scale;
    bool learns, is_first_chunk;
    const nn__step *step; /* NULL until the batch's last chunk */
} nn__backprop;

/* For batches of up to `batch_rows`. The caller sets the moments before the first step. */
nn_status nn__backprop_create(nn__arena *arena, const nn__predictor *predictor,
                              const nn__dataset *data, int64_t batch_rows, nn__team *team,
                              int64_t n_parts, nn__backprop *b);

/* Steps the weights on one batch, and returns the sum of its rows' losses. In both, a row's weight
 * is divided by the mean weight. `step` gives the rate, the decay and the betas. */
double nn__backprop_step(nn__backprop *b, nn__rows batch, nn__step step);

/* That sum, with no step. */
double nn__backprop_loss(nn__backprop *b, nn__rows rows);
