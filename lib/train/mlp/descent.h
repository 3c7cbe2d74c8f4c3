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
    int64_t first_epoch, end_epoch;  /* of the schedule */

    double first_loss; /* the mean of the very first batch */

    /* Of the epoch in hand. */
    int64_t n_rows_done;
    double loss;

    /* With validation. */
    nn__backprop scorer;
    nn__rows scored;
    bool is_given;               /* they are the caller's, and not the held ones */
    double scored_loss, n_right; /* sums, at the end of the latest epoch */
    nn__layer *best;
    double best_loss, slack_rows;
    double overfit; /* the scored rows' mean loss less the trained rows', over the blind loss */
} nn__descent;

/* Scores the member, and keeps its parameters if they are the best so far. */
void nn__descent_score(nn__descent *descent);

/* Steps until `share` of the epoch is done. At its end, scores the member. */
void nn__descent_advance(nn__descent *descent, double share);

void nn__descent_next_epoch(nn__descent *descent);

/* From the next epoch on, trains on them too, and is no longer scored. */
void nn__descent_take_held_rows(nn__descent *descent);

/* Goes back to the best parameters, for a new schedule that ends `n_epochs` later. */
void nn__descent_cool(nn__descent *descent, int64_t n_epochs);

/* Goes back to the best parameters, if any were scored. */
void nn__descent_finish(const nn__descent *descent);
