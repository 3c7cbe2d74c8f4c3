/* The read-only keys: what a fit chose or found. */
#pragma once

#include "runtime/model.h"

/* Result `index` of all kinds, or NULL past the last. */
const nn__key *nn__result_key(int64_t index);

/* Arrays and text are the model's, or constants. `scratch` may come to hold an array. */
nn_status nn__get_result(const nn_model *model, int64_t index, nn__arena *scratch,
                         nn__setting *value);
