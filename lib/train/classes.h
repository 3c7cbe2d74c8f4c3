/* Classes that turn up after training has begun. */
#pragma once

#include "train/learner.h"

/* Gives the predictor and its learner an output for each of `labels`, which include its own. The
 * old classes keep what they have learnt. */
nn_status nn__add_classes(nn__job *job, nn__fitted *fitted, nn__labels labels);

/* Replaces a last layer, or one of its shape. With `is_square`, it holds squares and has no sign.
 */
void nn__remap_outputs(nn__arena *arena, nn__layer *layer, const nn__output_source *sources,
                       int64_t n_outputs, bool is_square);
