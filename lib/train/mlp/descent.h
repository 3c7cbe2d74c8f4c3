/* Mini-batch gradient descent on one member: the order of its rows, the schedule, and its best
 * parameters so far. Nothing here allocates or fails after creation, so members run side by side.
 */
#pragma once

#include "train/folds.h"
#include "train/mlp/recipe.h"

typedef struct nn__descent {
    _Alignas(NN__PANEL_BYTES) const nn__options *options;
    const nn__recipe *recipe;
    nn__member member;
    nn__backprop backprop;
    nn__random random;
    nn__split split;
    int64_t n_steps_before, n_steps; /* of earlier calls, and of this one */
    int64_t epoch;                   /* the ones finished */
    double noise, place, strain;
    double first_loss; /* the mean of the very first batch */

    /* Of the epoch in hand. */
    int64_t n_rows_done;
    double loss;

    /* With validation. */
    nn__backprop scorer;
    nn__rows scored;
    double scored_loss, n_right; /* sums, at the end of the latest epoch */
    nn__layer *best, *average, *spare;
    double best_loss;
    int64_t best_epoch;
} nn__descent;

/* Steps until `share` of the epoch is done. At its end, scores the member. */
void nn__descent_advance(nn__descent *descent, double share, bool scores);

void nn__descent_next_epoch(nn__descent *descent);

void nn__copy_blocks(const nn__layer *source, const nn__layer *target, int64_t count);
