/* The pass over an ELM's rows. They are cut into parts, each of which one thread takes from the
 * hidden layer to a square of its own without leaving its cache. The squares are then combined. */
#pragma once

#include "train/elm/design.h"
#include "train/elm/elm.h"

typedef struct nn__pass {
    nn__design design;
    int64_t n_parts, block_rows;
    /* Takes a block of rows into a part, whose earlier rows keep `keep` of their weight. */
    void (*take)(const struct nn__pass *pass, int64_t part, int worker, nn__rows block,
                 double keep);
    void *parts;

    nn__rows round;    /* the rows between two calls of the callback */
    double round_keep; /* what they leave of the weight of earlier rows */
    double keep;       /* what the whole pass has left */
    int64_t n_done;    /* the first rows, which were taken in; fewer than all only after NN_STOP */
} nn__pass;

/* The parts that the design is worth. Their squares take up to 512 MB, unless they are only two. */
int64_t nn__most_parts(const nn__design *design);

nn_status nn__run_pass(nn__job *job, nn__pass *pass);

/* The two kinds of pass. Both leave the state's name to their caller. */

/* Folds the rows into `rows` by QR, and perhaps into `damped` too. It allocates before it changes
 * anything. */
nn_status nn__elm_fold_rows(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool into_damped, int64_t *n_done);

/* How the products of a Gram matrix are computed. Their sums are float64. */
enum { NN__GRAM_INT8, NN__GRAM_FLOAT32, NN__GRAM_FLOAT64 };

/* Sets `gram` to the normal equations of the rows. Only NN__GRAM_FLOAT64 takes weights,
 * and NN__GRAM_INT8 needs a bounded activation. It rounds links as if `link_bound` were 1, and
 * leaves the weight at NaN if one went beyond that. */
nn_status nn__elm_sum_gram(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                           int arithmetic, double link_bound, int64_t *n_done);

/* A bound on how far rounding has moved the eigenvalues of the sums of this many rows. */
double nn__gram_noise(const nn__gram *gram, int arithmetic, int64_t n_rows);
