/* What training gives a model. A call that could fail half-way builds a new one of these, or works
 * on a copy, and the model takes it only at the end. */
#pragma once

#include "runtime/options.h"
#include "runtime/predictor.h"

/* Beside the option's NN__SCALE_*: the layers were set by hand, and no rows chose an encoder. */
enum { NN__SCALE_GIVEN = NN__SCALE_NONE + 1 };

/* Which rows were held out together, to judge a fit by. */
enum {
    NN__NO_VALIDATION,
    NN__BY_ROWS,
    NN__BY_BLOCKS,
    NN__BY_COPIES,
    NN__BY_GROUPS,
    NN__BY_GIVEN_SET,
    NN__N_VALIDATIONS
};

/* How the predictor came about, which the read-only keys tell. */
typedef struct nn__report {
    int64_t scale;
    bool is_sparse;       /* it was trained on sparse tiles */
    double ridge;         /* the smallest, if the targets differ in it */
    double *ridge_ratios; /* then each target's over that, and otherwise NULL */
    int64_t missing, validation;
    int64_t rows_seen;
    int64_t solver;
    int64_t rank; /* -1 if it has not been computed */
    double validation_error, weight_decay;
    int64_t n_epochs;
    double *losses, *validation_losses, *validation_scores,
        *updates; /* one for each epoch, or NULL */
} nn__report;

static inline double nn__ridge_ratio(const nn__report *report, int64_t target)
{
    return report->ridge_ratios ? report->ridge_ratios[target] : 1;
}

typedef struct nn__fitted {
    nn__arena arena; /* owns all of this */
    nn__predictor predictor;
    nn__report report;
    struct nn__learner *learner; /* a model for serving, or one set by hand, has none */
} nn__fitted;

/* With no predictor yet. Both of these leave *fitted for the caller to destroy, also on failure. */
nn_status nn__fitted_create(nn__fitted **fitted);

/* All but the learner. */
nn_status nn__fitted_copy(const nn__fitted *source, nn__fitted **fitted);

void nn__fitted_destroy(nn__fitted *fitted);
