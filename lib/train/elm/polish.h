#pragma once

#include "train/elm/basis.h"
#include "train/job.h"

/* With identity units and no ridge an ELM is linear regression, whose coefficients people read. One
 * step of refinement, with residuals in extended precision, gives them the digits that the data
 * has. */
nn_status nn__polish(nn__job *job, const nn__network *network, const nn__dataset *data,
                     const nn__basis *basis, nn__grid solution);
