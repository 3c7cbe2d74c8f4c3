/* The rows that judge an ELM, each beside a fit that had not seen it.
 *
 * Independent rows are left out one at a time, which needs no refit: a row's error is its residual
 * divided by 1 - leverage. Otherwise each fold has a fit without it. */
#pragma once

#include "train/elm/basis.h"
#include "train/elm/study.h"

typedef struct nn__held_rows {
    nn__basis basis;      /* of the fit */
    double ridge_share;   /* it has this share of the rows, and so of the ridge */
    nn__grid coordinates; /* of the rows, times their root weights */
    nn__grid targets;
    double *root_weights; /* in the fit */
    double *weights;      /* in the mean error; 0 for a row that does not count */
} nn__held_rows;

typedef struct nn__holdout {
    bool has_folds;
    double lowest_ridge; /* that the folds' fits resolve */
    double row_share;    /* as in the study */
    int64_t n_parts;
    nn__held_rows parts[NN__FOLDS];
} nn__holdout;

/* `basis` is that of the fit to `data`, which holds the study's validation rows. */
nn_status nn__leave_out_rows(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                             const nn__dataset *data, const nn__basis *basis, nn__holdout *holdout);

/* Fits without each fold, by Gram sums or exactly. It has no parts if no fold can be held out. */
nn_status nn__leave_out_folds(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                              const nn__dataset *data, bool is_exact, nn__holdout *holdout);
