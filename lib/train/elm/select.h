/* The option `keep`: the best few of a hidden layer's units. */
#pragma once

#include "train/elm/study.h"
#include "train/elm/units.h"

/* Sets `kept` to `count` units of the predictor's layer, and then its links. */
nn_status nn__select_units(nn__job *job, const nn__fitted *fitted, const nn__study *study,
                           int64_t count, nn__units *kept);
