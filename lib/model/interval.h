/* An ELM's prediction intervals: y +- t sigma sqrt(1 + h' (H'H + ridge)^-1 h). */
#pragma once

#include "model/fitted.h"

typedef struct nn__intervals {
    nn__factor damped;
    double *reach; /* t sigma for each target, in the caller's units */
} nn__intervals;

nn_status nn__intervals_prepare(nn__arena *arena, const nn__fitted *fitted, double level,
                                nn__intervals *intervals);

/* Sets column 0 of `room` to the square root above, for each row of hidden values. */
void nn__intervals_widen(const nn__intervals *intervals, const nn__network *network,
                         const nn__tile *hidden, nn__grid room);
