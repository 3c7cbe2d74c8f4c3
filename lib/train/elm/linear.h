/* A linear model of the targets on any number of inputs, dense or sparse. */
#pragma once

#include "train/elm/study.h"
#include "train/elm/units.h"

/* Sets `scores` to a linear unit for each output, times `gain`, and the study's out-of-fold ones.
 */
nn_status nn__fit_linear_model(nn__job *job, const nn__predictor *predictor, double gain,
                               nn__study *study, nn__units *scores);
