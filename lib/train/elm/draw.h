/* Draws hidden units, blindly or with a pool of rows in view. */
#pragma once

#include "train/elm/study.h"
#include "train/elm/units.h"

typedef struct nn__pool {
    const nn__predictor *predictor;
    nn__random *random;
    nn__sparse rows; /* encoded */
    nn__grid targets;

    /* Where inputs are few, units follow the slopes of an earlier fit, the pilot. */
    bool is_narrow;
    nn__grid x;      /* the rows once more, and a column of ones */
    nn__grid slopes; /* at each row, with a mean square of 1; zeros before the first pilot */
    double doubt;    /* the fewer the rows, the less they are trusted over a direction at random */
    double effect_share; /* of the units that read the effects, whose kinks spoil a close fit */

    int64_t n_varying;     /* inputs that are not constant */
    double density;        /* the share of those that are not 0 in a row */
    int64_t *inputs;       /* all of them, in an order that keeps changing */
    nn__entry *difference; /* of two rows */
} nn__pool;

nn_status nn__pool_open(nn__arena *arena, const nn__fitted *fitted, const nn__study *study,
                        int64_t n_all_rows, nn__pool *pool);

/* Takes the slopes of the predictor as it is now. */
nn_status nn__pool_follow(const nn__pool *pool);

/* Sets `units` to that many, and then the links times `link_gain`. */
nn_status nn__draw_units(nn__arena *arena, const nn__pool *pool, int64_t n_units,
                         const nn__units *links, double link_gain, nn__units *units);

/* For an `init` other than data. */
nn_status nn__draw_blindly(nn__job *job, nn__fitted *fitted, int64_t n_units);
