#pragma once

#include "train/elm/basis.h"

/* With identity units and no ridge an ELM is linear regression, whose coefficients people read. One
 * step of refinement, with residuals in extended precision, gives them the digits that the data
 * has. */
nn_status nn__refine_linear_fit(nn__job *job, const nn__predictor *predictor,
                                const nn__dataset *data, const nn__basis *basis, nn__grid solution);
