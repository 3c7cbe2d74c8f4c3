/* The sections of a model file, as docs/file-format.md lays them out. A reader checks all that the
 * rest of the library relies on, so a file that passes cannot lead it out of bounds. */
#pragma once

#include "io/archive.h"
#include "model/model.h"

/* All sections, in order. A reader fills a new model. */
void nn__archive_model(nn__archive *archive, nn_model *model);

/* The weights and biases of a dense layer whose shape and kernels are set. */
void nn__archive_weights(nn__archive *archive, nn__arena *arena, nn__layer *layer);

/* The sections of what training leaves beside the network. */
void nn__archive_report(nn__archive *archive, int32_t kind, nn__fitted *fitted);
void nn__archive_state(nn__archive *archive, int32_t kind, nn__fitted *fitted);
void nn__archive_held(nn__archive *archive, const nn__fitted *fitted, nn__held *held);
