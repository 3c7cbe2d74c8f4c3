/* Mini-batch gradient descent on one network: the order of rows, the schedule and the optimiser. */
#pragma once

#include "train/learner.h"
#include "train/mlp/backprop.h"

typedef struct nn__mlp {
    int64_t n_steps, optimizer;
    nn__layer *first_moments, *second_moments; /* SGD has no second ones */
} nn__mlp;

/* The options with every "auto" settled. */
typedef struct nn__recipe {
    int64_t epochs, batch_size;
    double learning_rate, weight_decay;
    bool has_schedule;
} nn__recipe;

typedef struct nn__descent {
    const nn__options *options;
    nn__recipe recipe;
    nn__mlp *state;
    nn__random *random;
    nn__backprop backprop;
    int64_t *order;
    int64_t n_rows;
    int64_t n_steps, n_planned_steps;
    double first_loss; /* the mean of the very first batch */

    /* Of the epoch in hand. */
    int64_t n_rows_done;
    double loss;
} nn__descent;

/* Trains fitted's layers on the rows `order`, which it shuffles. With `is_alone`, it uses no other
 * thread, and its steps may run inside a task. */
nn_status nn__descent_create(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                             nn__recipe recipe, int64_t *order, int64_t n_rows, bool is_alone,
                             nn__descent *descent);

void nn__descent_begin_epoch(nn__descent *descent);

/* Steps until the epoch has come to `row`, or to its end. */
void nn__descent_advance(nn__descent *descent, int64_t row);

/* The mean loss of the epoch so far, or infinity if it has blown up. */
double nn__descent_loss(const nn__descent *descent);
