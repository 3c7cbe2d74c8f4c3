/* One network of an MLP, as blocks of parameters. A plain MLP has one member, whose blocks are the
 * predictor's layers. */
#pragma once

#include "kernels/training/training.h"
#include "train/learner.h"

/* A member's blocks are its layers. If it has learnt values, these follow. */
enum {
    NN__GAINS_BLOCK,  /* one row, with a gain for each input */
    NN__CURVES_BLOCK, /* a column for each curve, with a row for each step and then one for NaN */
    NN__LEVELS_BLOCK  /* from here, the rows of each category that has learnt values */
};

typedef struct nn__mlp {
    int64_t n_steps, optimizer;
    nn__layer *first_moments, *second_moments; /* each member's blocks in turn; SGD has no second */
    nn__layer
        *offsets; /* with several members: each one's output biases less their mean, a row each */
} nn__mlp;

int64_t nn__count_blocks(const nn__predictor *predictor);

/* The shapes of all the members' blocks in turn, with no values. */
nn__layer *nn__block_shapes(nn__arena *arena, const nn__predictor *predictor);

typedef struct nn__member {
    int64_t n_layers, n_blocks;
    nn__layer *blocks;
    nn__layer shares; /* of the curves; see nn__curves */
} nn__member;

/* Takes a member out of the predictor. Its hidden layers go on sharing the predictor's weights. */
nn_status nn__member_open(nn__arena *arena, const nn__fitted *fitted, int64_t index,
                          nn__member *member);

/* Gives it random parameters. */
void nn__member_draw(const nn__predictor *predictor, const nn__member *member, nn__random *random);

/* Puts all the members back, with their gains folded into their first layers. */
nn_status nn__members_close(nn__arena *scratch, const nn__member *members,
                            const nn__fitted *fitted);

static inline bool nn__has_learnt_inputs(const nn__member *member)
{
    return member->n_blocks > member->n_layers;
}

static inline nn__curves nn__curves_of(const nn__member *member)
{
    const nn__layer *shares = &member->shares;
    return (nn__curves){shares->n_inputs, nn__ceil_div(shares->n_units, shares->kernels->panel),
                        shares->packed};
}

static inline bool nn__has_curves(const nn__table *table)
{
    return table->kind == NN__NUMBER_TABLE && table->width > 0;
}

static inline bool nn__has_learnt_levels(const nn__table *table)
{
    return table->kind == NN__CATEGORY_TABLE && table->width > 0;
}
