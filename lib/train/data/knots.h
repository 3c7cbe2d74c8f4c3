/* Where a number's table has its knots, and what value it gives there. */
#pragma once

#include "train/data/statistics.h"

/* The different values in a sample of a column, with its extremes. */
typedef struct nn__distribution {
    int64_t count;
    double *values, *weights;   /* by increasing value; a weight counts rows */
    uint64_t *keys[2];          /* for sorting */
    double center, spread;      /* robust ones */
    double deviation, farthest; /* of all the rows, and their greatest distance from `center` */
    double offset, gain;        /* standardise the bent values */
} nn__distribution;

nn__distribution nn__distribution_create(nn__arena *arena, int64_t most_rows);

void nn__distribution_read(nn__distribution *d, const nn_matrix *x, nn__rows sample, int64_t col,
                           const nn__statistics *column);

/* Whether plain scaling would press the usual values together, or throw a few far out. */
bool nn__is_crushed(const nn__distribution *d);

/* Places up to `most` knots among the values and one more beyond each end, and returns how many. */
int64_t nn__place_knots(const nn__distribution *d, int64_t most, double *knots);

double nn__bend(const nn__distribution *d, double x);
