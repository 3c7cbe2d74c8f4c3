/* Each of these writes the constants and the functions of one part of a model. */
#pragma once

#include "export/writer.h"
#include "runtime/levels.h"
#include "runtime/predictor.h"

/* @_category_code, if there are categories. */
void nn__export_levels(nn__writer *w, nn__arena *scratch, const nn__categories *categories);

/* @_scale and, if there are tables, @_look_up, which goes second. Both take the features and room
 * for the encoder's values and one more, and return 1 for a cell that they refuse. */
void nn__export_scaling(nn__writer *w, const nn__encoder *encoder);
void nn__export_tables(nn__writer *w, const nn__predictor *predictor);

/* @_forward, which takes the values in its first array through the layers, by way of its second. */
void nn__export_layers(nn__writer *w, const nn__predictor *predictor);

/* @_finish, which turns the last layer's values into the outputs of @_predict. */
void nn__export_output(nn__writer *w, const nn__predictor *predictor);
