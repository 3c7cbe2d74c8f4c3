/* The one validation: which rows to hold out together.
 *
 * Each row gets a place on a circle, and a fold is an arc. Rows that give each other away share a
 * place or lie side by side, and each class is spread all round. */
#pragma once

#include "train/job.h"

enum { NN__PLACES = 240 }; /* most numbers of folds divide it */
enum { NN__FOLDS = 5, NN__FOLD_WIDTH = NN__PLACES / NN__FOLDS }; /* where the choice is free */

typedef struct nn__folds {
    int64_t kind;    /* NN__BY_* */
    bool flatter;    /* interpolated rows share their originals across any folds */
    uint8_t *places; /* of each of nn__rows_of */
} nn__folds;

/* Up to `most_compared` rows are searched for neighbours and copies. */
nn_status nn__make_folds(nn__job *job, const nn__encoder *encoder, const nn__dataset *data,
                         int64_t most_compared, nn__random *random, nn__folds *folds);

/* The rows with a weight: first those to train on, then those held out. */
typedef struct nn__split {
    int64_t *rows;
    int64_t n_trained, n_held;
} nn__split;

/* Holds out `width` places from `first`. A class that would be left with hardly a row is trained on
 * whole, and so is data that would be left with none. */
nn_status nn__split_rows(nn__arena *arena, const nn__folds *folds, const nn__dataset *data,
                         int64_t first, int64_t width, nn__split *split);
