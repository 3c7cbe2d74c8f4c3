/* Weighted statistics of each column of a view. They depend on its values alone, not its format. */
#pragma once

#include "platform/team.h"
#include "train/data/dataset.h"

/* NaN and the values outside a column's window are left out. */
typedef struct nn__statistics {
    double mean, deviation;
    double smallest, largest;
    double nonzero_share;
    double gap_share; /* of the weight, that NaN has */
} nn__statistics;

typedef struct nn__measuring {
    const char *name;
    const nn_matrix *view;
    const nn__dataset *data; /* for the rows' weights */
    nn__rows rows;
    nn__nan_rule nan;
    const double *low, *high; /* each column's window, or NULL for none */
} nn__measuring;

/* Fills `columns`. It fails at a value that is not finite or is too large to train on. */
nn_status nn__measure_columns(nn__arena *arena, nn__team *team, const nn__measuring *measuring,
                              nn__statistics *columns);

/* Whether a column varies by no more than the rounding of the view's element type. */
bool nn__is_constant(const nn__statistics *column, int32_t type);
