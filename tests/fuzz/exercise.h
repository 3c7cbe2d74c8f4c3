/* Calls every function on a model of which nothing is known. Any call may fail, but none may
 * crash, leak, or change the model and then fail. */
#pragma once

#include "fuzz/sample.h"

#include <stdbool.h>

/* Reads, predicts, clones and exports. The model's file must load and then save the same. */
void exercise_queries(const nn_model *model);

/* Streams, merges, solves, fits and sets layers. A model that came from calls alone is `honest`:
 * whatever they make of it must save to a file that loads. */
void exercise_training(const nn_model *model, bool is_honest);
