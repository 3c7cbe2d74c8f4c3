/* The output weights for the hidden layer in hand. */
#pragma once

#include "train/elm/elm.h"
#include "train/elm/study.h"

/* From NN__ELM_EMPTY, with the state's ridge or else one that it chooses. `data` is all the rows,
 * or the first of the study's. Sets *loss as nn__assess does. */
nn_status nn__elm_fit_outputs(nn__job *job, nn__fitted *fitted, const nn__study *study,
                              const nn__dataset *data, int64_t solver, double *loss);
