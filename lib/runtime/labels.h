/* Class labels: any integers, kept in increasing order. A class is a label's place in that order.
 */
#pragma once

#include "base/arena.h"

typedef struct nn__labels {
    int64_t count;
    int64_t *values;
} nn__labels;

/* One score serves up to two classes. */
static inline int64_t nn__scores_for(int64_t n_classes)
{
    return n_classes <= 2 ? 1 : n_classes;
}

/* The number of labels below `label`. */
int64_t nn__label_position(nn__labels labels, int64_t label);

/* The class of `label`, or -1. */
static inline int64_t nn__find_class(nn__labels labels, int64_t label)
{
    if (labels.count == 0)
        return -1;
    /* Consecutive labels, the usual case, need no search. */
    const uint64_t guess = (uint64_t)label - (uint64_t)labels.values[0];
    if (guess < (uint64_t)labels.count && labels.values[guess] == label)
        return (int64_t)guess;
    const int64_t position = nn__label_position(labels, label);
    return position < labels.count && labels.values[position] == label ? position : -1;
}

/* Fails, naming the place, unless the element is a whole number. */
nn_status nn__read_label(const char *name, const nn_matrix *view, int64_t row, int64_t col,
                         int64_t *label);

/* Reads a vector of labels that must be increasing. */
nn_status nn__labels_read(nn__arena *arena, const nn_matrix *view, nn__labels *labels);

/* Replaces `labels` by their union with those in the column `y`. The array is never changed in
 * place: if there is something new, another comes from `arena`. */
nn_status nn__labels_extend(nn__arena *arena, const nn_matrix *y, nn__labels *labels);

nn__labels nn__labels_copy(nn__arena *arena, nn__labels labels);
