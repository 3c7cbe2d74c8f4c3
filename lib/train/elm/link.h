/* The direct link: linear units beside the hidden ones, which carry trends and linear targets. */
#pragma once

#include "train/elm/study.h"
#include "train/elm/units.h"

/* Sets `links` to one for each input or, where those are too many, to the scores of a linear model.
 * A plain network gets none. `n_units` is 0 if validation is to choose. */
nn_status nn__choose_links(nn__job *job, const nn__predictor *predictor, int64_t n_units,
                           nn__study *study, nn__units *links);

/* What to multiply them by beside this many units. A longer column has a lighter ridge. It is 1 for
 * scores, whose out-of-fold values are fixed. */
double nn__link_gain(const nn__study *study, const nn__units *links, int64_t n_rows,
                     int64_t n_units);
