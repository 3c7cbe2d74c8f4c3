#pragma once

#include "options.h"

/* `model` is new, and has the user's options. */
void train(nn_model *model, const options *o);

void predict(const nn_model *model, options *o);
