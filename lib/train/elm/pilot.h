/* A small ELM, fitted first on a few rows to find the directions in which the targets change. */
#pragma once

#include "base/random.h"
#include "kernels/grid.h"

/* Sets each row of `slopes` to the pilot's gradient at that row of x, for the row's largest target.
 * Lengths are evened out to their square root, so that a few steep places do not decide all,
 * and their mean square is 1. */
nn_status nn__pilot_slopes(nn__arena *arena, nn__random *random, nn__grid x, nn__grid targets,
                           int64_t most_units, nn__grid slopes);
