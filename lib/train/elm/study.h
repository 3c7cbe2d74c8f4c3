/* The bounded sample of rows on which an ELM makes its choices, and their folds. */
#pragma once

#include "train/data/strata.h"
#include "train/folds.h"

/* A value that was fitted to the targets flatters the rows that it was fitted on. So those rows
 * read it from a fit without their fold. Each grid has a row for each of the study's first rows. */
typedef struct nn__out_of_fold {
    nn__rows rows;            /* the study's, increasing */
    int64_t *places;          /* where each comes in its order */
    nn__grid effects, scores; /* the encoder's learnt values, and the link's */
} nn__out_of_fold;

/* The share of an equal part that a rare class has among the rows that judge or place units. */
#define NN__RARE_STRATA 0.3

typedef struct nn__study {
    /* The rows to validate on come first, and the rest follow at random, so that any number of
     * first rows are a sample too. */
    nn__dataset data;
    int64_t n_validated;
    nn__folds folds;
    nn__strata strata;
    double weight;            /* of all the rows that it stands for */
    double *sampling_weights; /* of the validation rows, by stratum */
    double row_share;         /* of their mean, that one of the rarest stratum has */
    nn__out_of_fold out_of_fold;
    double link_bound; /* about the largest value of a link */
} nn__study;

/* Sets data->out_of_fold. The study must not move. */
nn_status nn__study_open(nn__job *job, const nn__fitted *fitted, nn__dataset *data,
                         nn__study *study);

/* Enough of the first rows to try a layer of this many units on. */
nn__dataset nn__study_rows(const nn__study *study, int64_t n_units);

static inline int64_t nn__fold_at(const nn__study *study, int64_t place)
{
    return study->folds.places[place] / NN__FOLD_WIDTH;
}

/* INT64_MAX for a row that is not in the study. */
static inline int64_t nn__place_in_study(const nn__out_of_fold *known, int64_t row)
{
    const int64_t *rows = known->rows.index;
    int64_t low = 0;
    if (row < known->rows.count && rows[row] == row)
        return known->places[row];
    for (int64_t count = known->rows.count; count > 1; count -= count / 2)
        low += rows[low + count / 2] <= row ? count / 2 : 0;
    return rows[low] == row ? known->places[low] : INT64_MAX;
}
