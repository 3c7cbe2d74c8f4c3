/* Weighted statistics of each column of a view. They depend on its values alone, not its format. */
#pragma once

#include "base/team.h"
#include "data/dataset.h"

/* NaN and the values outside a column's window are left out. */
typedef struct nn__column {
    double mean, deviation;
    double smallest, largest;
    double nonzero_share;
} nn__column;

typedef struct nn__census {
    const char *name;
    const nn_matrix *view;
    const nn__dataset *data; /* for the rows' weights */
    nn__rows rows;
    bool allow_nan;
    const double *low, *high; /* each column's window, or NULL for none */
} nn__census;

/* Fills `columns`. It fails at a value that is not finite or is too large to train on. */
nn_status nn__census_take(nn__arena *arena, nn__team *team, const nn__census *census,
                          nn__column *columns);

/* Whether a column varies by no more than the rounding of the view's element type. */
bool nn__is_constant(const nn__column *column, int32_t type);
