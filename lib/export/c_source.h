#pragma once

#include "runtime/model.h"

/* The C source of a model that can predict (docs/export.md). `prefix` has been checked. */
nn_status nn__export_c(nn__arena *arena, const nn_model *model, const char *prefix, char **source,
                       int64_t *size);
