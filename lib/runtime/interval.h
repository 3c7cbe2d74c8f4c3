/* Prediction intervals: y +- t sigma sqrt(1 + h' (H'H + ridge)^-1 h), for the hidden values h. */
#pragma once

#include "runtime/factor.h"

typedef struct nn__intervals {
    enum {
        NN__NO_INTERVALS,
        NN__INTERVALS_READY,
        NN__INTERVALS_ON_REQUEST /* only the learner can work out the fields below */
    } state;
    nn__factor factor; /* R'R = H'H + ridge, where H starts with a column of ones */
    double *variances; /* each scaled target's sigma^2 */
    double freedom;    /* the degrees of Student's t */
} nn__intervals;

double nn__student_quantile(double level, double freedom);

/* Sets column 0 of `room` to the square root above, for each row of hidden values. */
void nn__intervals_widen(const nn__intervals *intervals, const nn__kernels *kernels,
                         const nn__tile *hidden, nn__grid room);
